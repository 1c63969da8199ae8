import type { Redactor } from "../core/redact";
import { cut, wellFormed } from "../core/text";
import { scrubForeignText } from "./wording/scrub";

export const NO_OUTPUT = "(no output)";
const CUT_NOTE = "\n[The result was cut. Ask for less to see the rest.]";

export function toText(text: string, maxLength: number): string {
  if (text.trim() === "") return NO_OUTPUT;
  const kept = cut(text, maxLength);
  return wellFormed(kept === text ? text : kept + CUT_NOTE);
}

export function toJson(value: unknown, redactor: Redactor): string | undefined {
  try {
    const json = JSON.stringify(value);
    // A Map, a Set or an Error would have become `{}`.
    if (!json?.includes("{}")) return json;
  } catch {
    // A cycle or a BigInt. The slower code below handles both.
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
