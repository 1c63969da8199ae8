import { randomUUID } from "node:crypto";
import { hashOf } from "../core/ids";
import type { JsonObject } from "../core/json";

const SHORT_LENGTH = 200;

/** A short text that is the same for calls of one tool with the same input, in any order of keys. */
export function fingerprintOf({ tool, input }: { tool: string; input: unknown }): string {
  try {
    // `join` gives one flat string, which is cheaper to keep than the pieces that `+` would leave.
    const text = [tool, spell(input)].join(" ");
    return text.length <= SHORT_LENGTH ? text : hashOf(text);
  } catch {
    // An input that is not JSON did not come from a model, so it is treated as unique.
    return randomUUID();
  }
}

/** Every call pays for this, and `canonicalJson` takes five times as long. Lengths stand in for escaping. */
function spell(value: unknown): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(spell).join()}]`;
  let text = "{";
  for (const key of Object.keys(value).sort()) text += `${spell(key)}:${spell((value as JsonObject)[key])},`;
  return `${text}}`;
}
