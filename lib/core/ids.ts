import { hash } from "node:crypto";
import type { ToolDefinition } from "./event";
import { canonicalJson } from "./json";

/** 96 bits of SHA-256 over the parts, as hex. */
export function hashOf(...parts: (string | number)[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 24);
}

/** Anthropic's ids never repeat, so they name an event on every route. Other sources reuse theirs. */
export function isGloballyUniqueId(toolUseId: string): boolean {
  return /^(srv|mcp)?toolu_/.test(toolUseId);
}

/** Covers what the model is shown, and leaves out request plumbing such as `cache_control`. */
export function toolVersionOf(definition: ToolDefinition): string {
  const { name, description, input_schema, input_examples, strict } = definition;
  const shown = { name, description, input_schema, input_examples, strict: strict || undefined };
  return hashOf(canonicalJson(shown)).slice(0, 12);
}
