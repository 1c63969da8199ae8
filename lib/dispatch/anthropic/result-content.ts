import type { Redactor } from "../../core/redact";
import { wellFormed } from "../../core/text";
import { checkContent, ContentTooLargeError, isContentBlock } from "../../formats/anthropic/content-rules";
import { fromMcp } from "../../formats/anthropic/from-mcp";
import type { ContentBlock } from "../../formats/anthropic/types";
import { NO_OUTPUT, toJson, toText } from "../result-text";
import { ToolFailure } from "../tool-failure";

/** What a tool returned, as content that the API accepts. Throws if it cannot be made that. */
export function toContent(returned: unknown, maxLength: number, redactor: Redactor): string | ContentBlock[] {
  if (typeof returned === "string") return toText(returned, maxLength);
  const value = fromMcp(returned);
  const blocks = Array.isArray(value) ? value : isContentBlock(value) && value.type !== "text" ? [value] : [];
  // Copies are checked, since a getter or `toJSON` could give the API something other than what was checked.
  const copies = isContentBlock(blocks[0]) ? wellFormedCopy(blocks, redactor) : undefined;
  if (!Array.isArray(copies) || !copies.every(isContentBlock))
    return toText(toJson(value, redactor) ?? "", maxLength);
  const content = (copies as ContentBlock[])
    .filter((block) => block.type !== "text" || block.text.trim() !== "")
    .map((block) => (block.type === "text" ? { ...block, text: toText(block.text, maxLength) } : block));
  try {
    checkContent(content);
  } catch (error) {
    throw error instanceof ContentTooLargeError ? new ToolFailure("too_large", error.message) : error;
  }
  return content.length > 0 ? content : NO_OUTPUT;
}

function wellFormedCopy(value: object, redactor: Redactor): unknown {
  return JSON.parse(toJson(value, redactor) ?? "null", (_key, item: unknown) =>
    typeof item === "string" ? wellFormed(item) : item,
  );
}
