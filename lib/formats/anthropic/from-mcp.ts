import { asText, isObject, type JsonObject } from "../../core/json";
import { isMcpBlock, isMcpResult, textOfMcpResult } from "../mcp/result";
import { IMAGE_TYPE, PDF_TYPE } from "./media";

/** An MCP result, or its content, as blocks of the Messages API or as text. Any other value is given back. */
export function fromMcp(value: unknown): unknown {
  if (isMcpResult(value)) {
    const blocks = (value.content ?? []).map(toBlock);
    const isSilent = textOfMcpResult({ content: value.content }) === "";
    return isSilent ? [...blocks, { type: "text", text: textOfMcpResult(value) }] : blocks;
  }
  if (Array.isArray(value)) return value.every(isMcpBlock) ? value.map(toBlock) : value;
  return isMcpBlock(value) && value.type !== "text" ? [toBlock(value)] : value;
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
