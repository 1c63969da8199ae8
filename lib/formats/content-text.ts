import { asText, isObject } from "../core/json";

/** The text in a message's or a result's content. Every format writes it as a string, or as parts with a `text`. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return content == null ? "" : JSON.stringify(content);
  return content.flatMap((part) => asText(isObject(part) ? part.text : part) ?? []).join("\n");
}
