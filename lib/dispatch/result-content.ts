import { isObject, type JsonObject } from "../core/json";
import type { Redactor } from "../core/redact";
import { cut, wellFormed } from "../core/text";
import type { ContentBlock } from "./api-types";
import { checkContent } from "./content-rules";
import { fromMcp } from "./mcp-content";
import { scrubForeignText } from "./wording/scrub";

const NO_OUTPUT = "(no output)";
const CUT_NOTE = "\n[The result was cut. Ask for less to see the rest.]";

/** The fields that each kind of block needs, and those that it may have. Anything else is data. */
const BLOCKS = new Map<unknown, { needs: (block: JsonObject) => boolean; fields: string[] }>([
  ["text", { needs: ({ text }) => typeof text === "string", fields: ["text", "citations"] }],
  ["image", { needs: hasSource, fields: ["source", "transformations"] }],
  ["document", { needs: hasSource, fields: ["source", "title", "context", "citations"] }],
  [
    "search_result",
    { needs: ({ content }) => Array.isArray(content), fields: ["source", "title", "content", "citations"] },
  ],
  ["tool_reference", { needs: ({ tool_name }) => typeof tool_name === "string", fields: ["tool_name"] }],
]);

/** What a tool returned, as content that the API accepts. Throws if it cannot be made that. */
export function toContent(returned: unknown, maxLength: number, redactor: Redactor): string | ContentBlock[] {
  if (typeof returned === "string") return toText(returned, maxLength);
  if (isUnread(returned))
    throw new TypeError("The tool returned a Response or a stream. Read it, and return its content.");
  const value = fromMcp(returned);
  const blocks = Array.isArray(value) ? value : isBlock(value) && value.type !== "text" ? [value] : [];
  // The copies are what is checked, since a getter or `toJSON` could make the originals lie.
  const copies = isBlock(blocks[0]) ? wellFormedCopy(blocks, redactor) : undefined;
  if (!Array.isArray(copies) || !copies.every(isBlock))
    return toText(toJson(value, redactor) ?? "", maxLength);
  const content = (copies as ContentBlock[])
    .filter((block) => block.type !== "text" || block.text.trim() !== "")
    .map((block) => (block.type === "text" ? { ...block, text: toText(block.text, maxLength) } : block));
  checkContent(content);
  return content.length > 0 ? content : NO_OUTPUT;
}

/** As JSON these are `{}`, which the model would take for an empty result. */
function isUnread(value: unknown): boolean {
  return isObject(value) && (Symbol.asyncIterator in value || typeof value.arrayBuffer === "function");
}

function wellFormedCopy(value: object, redactor: Redactor): unknown {
  return JSON.parse(toJson(value, redactor) ?? "null", (_key, item: unknown) =>
    typeof item === "string" ? wellFormed(item) : item,
  );
}

function toText(text: string, maxLength: number): string {
  if (text.trim() === "") return NO_OUTPUT;
  const kept = cut(text, maxLength);
  return wellFormed(kept === text ? text : kept + CUT_NOTE);
}

function isBlock(value: unknown): value is JsonObject {
  const kind = isObject(value) ? BLOCKS.get(value.type) : undefined;
  if (!kind?.needs(value as JsonObject)) return false;
  return Object.keys(value as JsonObject).every(
    (key) => key === "type" || key === "cache_control" || kind.fields.includes(key),
  );
}

function hasSource({ source }: JsonObject): boolean {
  return isObject(source) && typeof source.type === "string";
}

function toJson(value: unknown, redactor: Redactor): string | undefined {
  try {
    const json = JSON.stringify(value);
    // A Map, a Set or an Error would have become `{}`.
    if (!json?.includes("{}")) return json;
  } catch {
    // A cycle or a BigInt. The tool has done its work, so its result is worth the slower way.
  }
  const ancestors: { original: unknown; copy: unknown }[] = [];
  return JSON.stringify(value, function (this: unknown, _key, item: unknown) {
    if (typeof item === "bigint") return item.toString();
    if (item instanceof Error) return scrubForeignText(item.message, redactor);
    if (typeof item !== "object" || item === null) return item;
    while (ancestors.length > 0 && ancestors.at(-1)!.copy !== this) ancestors.pop();
    if (ancestors.some(({ original }) => original === item)) return "[circular]";
    const copy = item instanceof Map ? Object.fromEntries(item) : item instanceof Set ? [...item] : item;
    ancestors.push({ original: item, copy });
    return copy;
  });
}
