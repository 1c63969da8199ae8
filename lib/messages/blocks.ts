import type { Usage } from "../core/event";
import { isObject, type JsonObject } from "../core/json";

/** A Messages API message as it was logged or sent: nothing in it is trusted. */
export interface Message {
  id?: unknown;
  role?: unknown;
  content?: unknown;
  model?: unknown;
  stop_reason?: unknown;
  usage?: unknown;
}

export type CallBlock = JsonObject & { id: string; name: string };
export type ResultBlock = JsonObject & { type: string; tool_use_id: string };

export function blocksOf({ content }: Message): JsonObject[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.filter(isObject) : [];
}

/** `tool_use`, `server_tool_use` or `mcp_tool_use`. */
export function isCallBlock(block: JsonObject): block is CallBlock {
  return hasKind(block, "tool_use") && typeof block.id === "string" && typeof block.name === "string";
}

/** `tool_result`, or the result of a server tool of any family. */
export function isResultBlock(block: JsonObject): block is ResultBlock {
  return hasKind(block, "tool_result") && typeof block.tool_use_id === "string";
}

function hasKind({ type }: JsonObject, kind: string): boolean {
  return typeof type === "string" && type.endsWith(kind);
}

/** A custom tool may share a toolset member's bare name, but can never have a dot in its own. */
export function toolNameOf(call: { name: string; toolset_name?: unknown }): string {
  const toolset = asText(call.toolset_name);
  return toolset ? `${toolset}.${call.name}` : call.name;
}

/** The text of a result's content, without its images and documents. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return content == null ? "" : JSON.stringify(content);
  return content.flatMap((part) => asText(isObject(part) ? part.text : part) ?? []).join("\n");
}

export function usageOf(usage: unknown): Usage | undefined {
  if (!isObject(usage) || !isCount(usage.input_tokens) || !isCount(usage.output_tokens)) return undefined;
  const result: Usage = { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens };
  if (isCount(usage.cache_read_input_tokens)) result.cacheReadTokens = usage.cache_read_input_tokens;
  if (isCount(usage.cache_creation_input_tokens)) result.cacheWriteTokens = usage.cache_creation_input_tokens;
  return result;
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** The value if it is a string with something in it. */
export function asText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}
