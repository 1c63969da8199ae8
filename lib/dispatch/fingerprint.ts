import { randomUUID } from "node:crypto";
import { hashOf } from "../core/ids";
import { canonicalJson } from "../core/json";

const SHORT_LENGTH = 200;

/** A short text that is the same for calls of one tool with the same input, in any order of keys. */
export function fingerprintOf({ tool, input }: { tool: string; input: unknown }): string {
  try {
    const text = `${tool} ${canonicalJson(input)}`;
    return text.length <= SHORT_LENGTH ? text : hashOf(text);
  } catch {
    // An input that is not JSON came from no model, and is like no other.
    return randomUUID();
  }
}
