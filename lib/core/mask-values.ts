import { REDACTED, type Redactor } from "./redact";

const MAX_VALUES = 4_000;
const MAX_NODES = 20_000;
/** A long value is found by its start, because an error often quotes only that. */
const PREFIX_LENGTH = 16;
const MIN_SECRET_LENGTH = 4;

/** `text` without any of the values of `input`. */
export function withoutInputValues(text: string, input: unknown): string {
  return mask(text, valuesOf(input), "[value]");
}

/** `text` without the values that `input` holds under secret keys, which no pattern could recognise. */
export function withoutInputSecrets(text: string, input: unknown, redactor: Redactor): string {
  const secrets = valuesOf(input, redactor.isSecretKey).filter((value) => value.length >= MIN_SECRET_LENGTH);
  return mask(text, secrets, REDACTED);
}

/** Strings and numbers, as they are and as JSON and URLs spell them: all of them, or those below the chosen keys. */
function valuesOf(input: unknown, isChosen?: (key: string) => boolean): string[] {
  const values = new Set<string>();
  const pending = [{ value: input, chosen: isChosen === undefined }];
  for (const { value, chosen } of pending) {
    if (values.size >= MAX_VALUES) break;
    if (typeof value === "object" && value !== null) {
      for (const [key, child] of entriesOf(value).slice(0, MAX_NODES - pending.length)) {
        pending.push({ value: child, chosen: chosen || isChosen!(key) });
      }
    } else if (chosen && (typeof value === "string" || typeof value === "number")) {
      const text = String(value).trim();
      if (text) for (const spelling of spellingsOf(text)) values.add(foldCase(spelling));
    }
  }
  return [...values].sort((a, b) => b.length - a.length);
}

function spellingsOf(text: string): string[] {
  const inQuery = new URLSearchParams({ "": text }).toString().slice(1);
  return [text, JSON.stringify(text).slice(1, -1), inQuery, inQuery.replaceAll("+", "%20")];
}

/** Keeps every index: "İ" is the one letter that is longer in lower case. */
const foldCase = (text: string): string => text.replaceAll("İ", "i").toLowerCase();

function entriesOf(value: object): [string, unknown][] {
  try {
    return Object.entries(value);
  } catch {
    return [];
  }
}

function mask(text: string, values: string[], marker: string): string {
  if (values.length === 0) return text;
  const folded = foldCase(text);
  const hidden = new Uint8Array(text.length);
  const isWordAt = (index: number) => /\w/.test(text[index] ?? "");
  for (const value of values) {
    const prefix = value.slice(0, PREFIX_LENGTH);
    for (let start = folded.indexOf(prefix); start !== -1;) {
      let end = start + prefix.length;
      while (end < text.length && folded[end] === value[end - start]) end++;
      const isPartOfWord = value.length < MIN_SECRET_LENGTH && (isWordAt(start - 1) || isWordAt(end));
      if (!isPartOfWord) hidden.fill(1, start, end);
      start = folded.indexOf(prefix, end);
    }
  }
  return text.replace(/[^]/g, (unit, index: number) =>
    !hidden[index] ? unit : hidden[index - 1] ? "" : marker,
  );
}
