import { classify } from "../core/classify";
import { isObject, type JsonObject } from "../core/json";
import { LIMITS } from "../core/limits";
import { cut } from "../core/text";
import { asText } from "../messages/blocks";
import { errorTextOfMcpResult, textOfMcpResult } from "../messages/mcp-result";
import { IMAGE_TYPE, PDF_TYPE } from "./media";
import { ToolFailure } from "./tool-failure";

const RESULT_FIELDS = new Set(["content", "isError", "structuredContent", "resultType", "_meta"]);
const TEXT_FIELDS = new Set(["type", "text", "annotations", "_meta"]);

/** The failure that an MCP tool's result reports, if `value` is one that does. */
export function failureOfMcpResult(value: unknown, tool: string): ToolFailure | undefined {
  if (!isMcpResult(value) || value.isError !== true) return undefined;
  const message = errorTextOfMcpResult(value);
  const failureClass = classify({ tool, isError: true, message: cut(message, LIMITS.messageLength) });
  return new ToolFailure(failureClass ?? "unknown", message);
}

/** An MCP result, or its content, as blocks of the Messages API or as text. Any other value is given back. */
export function fromMcp(value: unknown): unknown {
  if (isMcpResult(value)) {
    const blocks = value.content.map(toBlock);
    const isSilent = textOfMcpResult({ content: value.content }) === "";
    return isSilent ? [...blocks, { type: "text", text: textOfMcpResult(value) }] : blocks;
  }
  if (Array.isArray(value)) return value.every(isMcpBlock) ? value.map(toBlock) : value;
  return isMcpBlock(value) && value.type !== "text" ? [toBlock(value)] : value;
}

function isMcpResult(value: unknown): value is JsonObject & { content: JsonObject[] } {
  if (!isObject(value) || !Array.isArray(value.content) || !value.content.every(isMcpBlock)) return false;
  if (typeof value.isError === "boolean") return true;
  const hasSomething = value.content.length > 0 || "structuredContent" in value;
  return hasSomething && Object.keys(value).every((key) => RESULT_FIELDS.has(key));
}

function isMcpBlock(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  const { type, text, data, mimeType, resource, uri } = value;
  if (type === "text")
    return typeof text === "string" && Object.keys(value).every((key) => TEXT_FIELDS.has(key));
  if (type === "image" || type === "audio") return typeof data === "string" && typeof mimeType === "string";
  return type === "resource"
    ? isObject(resource) && "uri" in resource
    : type === "resource_link" && !!asText(uri);
}

function toBlock(block: JsonObject): JsonObject {
  const { annotations, _meta, ...link } = block;
  if (block.type === "resource_link") return { type: "text", text: JSON.stringify(link) };
  const { text, data, blob, mimeType, uri } = isObject(block.resource) ? block.resource : block;
  if (typeof text === "string") return { type: "text", text };
  const source = { type: "base64", media_type: mimeType, data: data ?? blob };
  if (IMAGE_TYPE.test(String(mimeType))) return { type: "image", source };
  if (PDF_TYPE.test(String(mimeType))) return { type: "document", source };
  const name = [asText(mimeType) ?? "binary", "content", asText(uri)].filter(Boolean).join(" ");
  return { type: "text", text: `[The tool also gave ${name}, which cannot be shown.]` };
}
