import { isObject, type JsonObject } from "../core/json";
import type { Redactor } from "../core/redact";
import { cut, wellFormed } from "../core/text";
import { asText } from "../messages/blocks";
import type { ContentBlock } from "./api-types";
import { scrubForeignText } from "./wording/scrub";

const NO_OUTPUT = "(no output)";
const CUT_NOTE = "\n[The result was cut. Ask for less to see the rest.]";

/** The fields that each kind of block needs, and those that it may have. Anything else is data. */
const BLOCKS = new Map<unknown, { needs: (block: JsonObject) => boolean; fields: string[] }>([
  ["text", { needs: ({ text }) => typeof text === "string", fields: ["text", "citations"] }],
  ["image", { needs: hasSource(/^image\/(jpeg|png|gif|webp)$/), fields: ["source", "transformations"] }],
  [
    "document",
    { needs: hasSource(/^application\/pdf$/), fields: ["source", "title", "context", "citations"] },
  ],
  [
    "search_result",
    { needs: ({ content }) => Array.isArray(content), fields: ["source", "title", "content", "citations"] },
  ],
  ["tool_reference", { needs: ({ tool_name }) => typeof tool_name === "string", fields: ["tool_name"] }],
]);

/** What a tool returned, as content that the API accepts. Throws if the value cannot be read. */
export function toContent(value: unknown, maxLength: number, redactor: Redactor): string | ContentBlock[] {
  if (typeof value === "string") return toText(value, maxLength);
  if (isUnread(value))
    throw new TypeError("The tool returned a Response or a stream. Read it, and return its content.");
  const blocks = Array.isArray(value) ? value : isBlock(value) && value.type !== "text" ? [value] : [];
  // The copies are what is checked, since a getter or `toJSON` could make the originals lie.
  const copies = isBlock(blocks[0]) ? wellFormedCopy(blocks, redactor) : undefined;
  if (!Array.isArray(copies) || !copies.every(isBlock))
    return toText(toJson(value, redactor) ?? "", maxLength);
  const content = (copies as ContentBlock[])
    .filter((block) => block.type !== "text" || block.text.trim() !== "")
    .map((block) => (block.type === "text" ? { ...block, text: toText(block.text, maxLength) } : block));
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

/** Throws for data that the API would refuse: as a block it fails the request, and as text it is noise. */
function hasSource(mediaTypes: RegExp): (block: JsonObject) => boolean {
  return ({ type, source }) => {
    if (!isObject(source) || typeof source.type !== "string") return false;
    if (source.type !== "base64" || (asText(source.data) && mediaTypes.test(String(source.media_type))))
      return true;
    throw new TypeError(
      `The ${type} block needs base64 text as its data, and a media_type that matches ${mediaTypes}.`,
    );
  };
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
