import { isObject, type JsonObject } from "../core/json";
import { asText, textOf } from "./blocks";

/** What an MCP tool's result says: its text and the text of its resources, or else its structured content. */
export function textOfMcpResult({ content, structuredContent }: JsonObject): string {
  const parts = Array.isArray(content) ? content : [];
  const text = textOf(
    parts.map((part) => (isObject(part) && isObject(part.resource) ? part.resource : part)),
  );
  return text.trim() === "" ? textOfValue(structuredContent) || textOfValue(asText(content)) : text;
}

/** The same for one that failed, whose structured content may hold the cause that its text leaves out. */
export function errorTextOfMcpResult(result: JsonObject): string {
  return withDetail(textOfMcpResult(result), result.structuredContent);
}

/** The text followed by a JSON value, unless the text already says all that the value does. */
export function withDetail(text: string, value: unknown): string {
  const isSaid = (part: string) => text.includes(part) || text.includes(JSON.stringify(part).slice(1, -1));
  return leavesOf(value).every(isSaid) ? text : [text, textOfValue(value)].filter(Boolean).join("\n");
}

function textOfValue(value: unknown): string {
  return value == null ? "" : typeof value === "string" ? value : JSON.stringify(value);
}

function leavesOf(value: unknown): string[] {
  if (value == null) return [];
  return typeof value === "object" ? Object.values(value).flatMap(leavesOf) : [String(value)];
}
