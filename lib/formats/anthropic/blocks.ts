import { asText, isObject, objectsIn, type JsonObject } from "../../core/json";

export type CallBlock = JsonObject & { id: string; name: string };
export type ResultBlock = JsonObject & { type: string; tool_use_id: string };

export function blocksOf({ content }: { content?: unknown }): JsonObject[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return objectsIn(content);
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

/** Wraps a streamed input that is not a JSON object, because the API accepts only objects in a history. */
export function wrapUnparsedInput(text: string): JsonObject {
  return { INVALID_JSON: text };
}

export function unparsedInputOf(input: unknown): string | undefined {
  return isObject(input) ? asText(input.INVALID_JSON) : undefined;
}
