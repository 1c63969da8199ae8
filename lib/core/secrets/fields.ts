import type { JsonObject } from "../json";
import type { Redactor } from "../redact";
import type { Span } from "./finder";
import { MAX_NAME_LENGTH } from "./names";

const VALUE_FIELD = /^(?:(?:parameter|string|default)?_?value|val|text|content|default)$/i;
const NAME_FIELD =
  /^(?:(?:parameter|variable|header|field|env)?_?(?:name|key)|header|field|variable|label|selector|element)$/i;
const MAX_ITEMS = 1_000;
const MAX_ARGUMENT_LENGTH = 2_000;

/** The name to check a field's value under. For `value` in `{name: "DB_PASSWORD", value: …}` that is `DB_PASSWORD`. */
export function effectiveKey(
  key: string,
  object: JsonObject,
  ownKey: string | undefined,
  redactor: Redactor,
): string {
  if (!VALUE_FIELD.test(key)) return key;
  const names = Object.keys(object).flatMap((field) => {
    const name = object[field];
    return typeof name === "string" && name.length <= MAX_NAME_LENGTH && NAME_FIELD.test(field) ? name : [];
  });
  return [key, ...names, ownKey].find((name) => name && redactor.isSecret(name, object[key])) ?? key;
}

/** Secrets that follow their name in a list, such as `["--password", S]` or `["Authorization", S]`, by index. */
export function secretsInList(
  items: unknown[],
  owner: JsonObject | undefined,
  redactor: Redactor,
): Map<number, Span[]> | undefined {
  if (typeof items[0] !== "string") return undefined;
  const [name, value] = items;
  const isPair = items.length === 2 && typeof value === "string" && name.length <= MAX_NAME_LENGTH;
  // Two plain names, as in `["password", "email"]`, are a list of fields and not a name with its value.
  if (isPair && !/^[A-Za-z_]+$/.test(value) && !name.includes("=") && redactor.isSecret(name, value))
    return new Map([[1, [{ start: 0, end: value.length }]]]);

  // The list is searched as one command line. Separators inside an item become `~`, so that offsets stay the same.
  const program = [owner?.command, owner?.program, owner?.cmd].find((each) => typeof each === "string") ?? "";
  const words = items
    .slice(0, MAX_ITEMS)
    .map((item) => (isArgument(item) ? item.replace(/[\s"'`;|&,\\]/g, "~") : "-"));
  if (!words.some((word) => word.length > 1 && word.startsWith("-"))) return undefined;
  const spans = redactor.find([program.slice(-MAX_NAME_LENGTH), ...words].join(" "));
  const byIndex = new Map<number, Span[]>();
  let offset = program.slice(-MAX_NAME_LENGTH).length + 1;
  words.forEach((word, index) => {
    const span = spans.find(({ start }) => start >= offset && start < offset + word.length);
    // An item that shows a secret by itself is skipped here, since it is redacted more exactly on its own.
    if (span && isArgument(items[index]) && redactor.find(items[index]).length === 0)
      byIndex.set(index, [{ start: span.start - offset, end: Math.min(span.end - offset, word.length) }]);
    offset += word.length + 1;
  });
  return byIndex;
}

const isArgument = (item: unknown): item is string =>
  typeof item === "string" && item.length <= MAX_ARGUMENT_LENGTH;

/** The strings and numbers in a value. */
export function leavesOf(root: unknown, limit = MAX_ITEMS): string[] {
  const leaves: string[] = [];
  const pending = [root];
  for (const value of pending) {
    if (typeof value === "string" || typeof value === "number") leaves.push(String(value));
    else if (typeof value === "object" && value !== null)
      pending.push(...valuesIn(value).slice(0, limit - pending.length));
  }
  return leaves;
}

function valuesIn(object: object): unknown[] {
  try {
    return Object.values(object);
  } catch {
    return [];
  }
}
