import { asText, isObject, type JsonObject } from "../../core/json";
import { textOf } from "../content-text";

const RESULT_FIELDS = new Set(["content", "isError", "structuredContent", "resultType", "_meta"]);
const TEXT_FIELDS = new Set(["type", "text", "annotations", "_meta"]);

export function isMcpResult(value: unknown): value is JsonObject & { content?: JsonObject[] } {
  if (isObject(value) && value.content === undefined)
    return value.isError === true && "structuredContent" in value;
  if (!isObject(value) || !Array.isArray(value.content) || !value.content.every(isMcpBlock)) return false;
  if (typeof value.isError === "boolean" || value.content.some(({ type }) => type !== "text")) return true;
  const hasSomething = value.content.length > 0 || "structuredContent" in value;
  return hasSomething && Object.keys(value).every((key) => RESULT_FIELDS.has(key));
}

export function isMcpBlock(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  const { type, text, data, mimeType, resource, uri } = value;
  if (type === "text")
    return typeof text === "string" && Object.keys(value).every((key) => TEXT_FIELDS.has(key));
  if (type === "image" || type === "audio") return typeof data === "string" && typeof mimeType === "string";
  return type === "resource"
    ? isObject(resource) && "uri" in resource
    : type === "resource_link" && !!asText(uri);
}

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
