import { asText, isObject, type JsonObject } from "../../core/json";
import { blocksOf } from "./blocks";
import { IMAGE_TYPE, longerSideOf, mediaTypeOf, PDF_TYPE } from "./media";

/** The API measures the base64 text. */
const MAX_IMAGE_LENGTH = 5 * 1024 * 1024;
const MAX_IMAGE_SIDE = 8_000;
const MAX_IMAGES = 100;
/** The API takes 32 MB for a whole request. */
const MAX_RESULT_LENGTH = 30_000_000;
const STANDS_ALONE = ["search_result", "tool_reference"];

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

export class ContentTooLargeError extends Error {}

export function isContentBlock(value: unknown): value is JsonObject {
  const kind = isObject(value) ? BLOCKS.get(value.type) : undefined;
  if (!kind?.needs(value as JsonObject)) return false;
  return Object.keys(value as JsonObject).every(
    (key) => key === "type" || key === "cache_control" || kind.fields.includes(key),
  );
}

function hasSource({ source }: JsonObject): boolean {
  return isObject(source) && typeof source.type === "string";
}

/**
 * Throws for content that the API would refuse, and with it every later request of the conversation:
 * a `ContentTooLargeError` if it is too large, else a `TypeError` for the developer.
 */
export function checkContent(blocks: JsonObject[]): void {
  const apart = STANDS_ALONE.find((type) => blocks.some((block) => block.type === type));
  need(
    !apart || blocks.every(({ type }) => type === apart),
    `A ${apart} block cannot be beside blocks of another type.`,
  );
  blocks.forEach(checkBlock);
  limit(
    blocks.filter(({ type }) => type === "image").length <= MAX_IMAGES,
    `has more than ${MAX_IMAGES} images`,
  );
  limit(JSON.stringify(blocks).length <= MAX_RESULT_LENGTH, "is over 30 MB");
}

function checkBlock(block: JsonObject): void {
  const { type, source, title, content, cache_control } = block;
  const isCacheMark = isObject(cache_control) && cache_control.type === "ephemeral";
  need(cache_control == null || isCacheMark, 'cache_control must have the type "ephemeral".');
  if (type === "image" || type === "document") checkSource(type, isObject(source) ? source : {});
  else if (type === "tool_reference")
    need(asText(block.tool_name), "A tool_reference block needs a tool_name.");
  else if (type === "search_result") {
    need(asText(source) && asText(title), "A search_result block needs text as its source and its title.");
    const hasText = Array.isArray(content) && content.length > 0 && content.every(isText);
    need(hasText, "A search_result block needs text blocks as its content, none of them blank.");
  }
}

function checkSource(kind: "image" | "document", source: JsonObject): void {
  const { type, url, file_id, data, media_type, content } = source;
  const needs = (condition: unknown, what: string) =>
    need(condition, `The ${kind} block's source needs ${what}.`);
  if (type === "base64") return checkData(kind, data, String(media_type));
  if (type === "url")
    return needs(/^https?:\/\//i.test(String(url)) && URL.canParse(String(url)), "a web address");
  if (type === "file") return needs(asText(file_id), "a file_id");
  needs(kind === "document" && (type === "text" || type === "content"), "a type that the API knows");
  if (type === "text") return needs(asText(data) && media_type === "text/plain", "text/plain data");
  const parts = blocksOf({ content });
  needs(parts.length > 0 && parts.every((part) => isText(part) || part.type === "image"), "text or images");
  parts.forEach(checkBlock);
}

function checkData(kind: "image" | "document", data: unknown, mediaType: string): void {
  const mediaTypes = kind === "image" ? IMAGE_TYPE : PDF_TYPE;
  need(
    typeof data === "string" && data !== "" && mediaTypes.test(mediaType),
    `The ${kind} block needs base64 text as its data, and a media_type that matches ${mediaTypes}.`,
  );
  limit(kind !== "image" || data.length <= MAX_IMAGE_LENGTH, "has an image over 5 MB");
  const isBase64 = data.length % 4 === 0 && !/[^A-Za-z\d+/]/.test(data.replace(/={1,2}$/, ""));
  need(isBase64, `The ${kind} block's data must be plain base64, with no \`data:\` prefix or line breaks.`);
  const bytes = Buffer.from(data, "base64");
  const actual = mediaTypeOf(bytes) ?? mediaType;
  need(actual === mediaType, `The ${kind} block's media_type is ${mediaType}, but its data is ${actual}.`);
  limit(longerSideOf(bytes) <= MAX_IMAGE_SIDE, "has an image over 8,000 pixels wide or high");
}

function isText(block: unknown): boolean {
  return (
    isObject(block) && block.type === "text" && typeof block.text === "string" && block.text.trim() !== ""
  );
}

function need(condition: unknown, rule: string): asserts condition {
  if (!condition) throw new TypeError(rule);
}

function limit(isWithin: boolean, excess: string): void {
  if (!isWithin) throw new ContentTooLargeError(`its result ${excess}, which the API refuses`);
}
