import { REDACTED, type Redactor } from "./redact";
import { snapshot } from "./snapshot";

const MAX_SECRETS = 1_000;
/** A long secret is found by its start, because an error often quotes only that. */
const PREFIX_LENGTH = 16;
const MIN_SECRET_LENGTH = 4;

/** Removes the input's secrets from `text`. An error may repeat one without its name, where no rule would find it. */
export function withoutInputSecrets(text: string, input: unknown, redactor: Redactor): string {
  return withoutSecrets(text, snapshot(input, redactor).secrets);
}

export function withoutSecrets(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const values = secrets.slice(0, MAX_SECRETS).flatMap(partsOf);
  const spellings = values.filter((value) => value.length >= MIN_SECRET_LENGTH).flatMap(spellingsOf);
  const folded = foldCase(text);
  const hidden = new Uint8Array(text.length);
  for (const spelling of new Set(spellings.map(foldCase))) {
    const prefix = spelling.slice(0, PREFIX_LENGTH);
    for (let start = folded.indexOf(prefix); start !== -1;) {
      let end = start + prefix.length;
      while (end < text.length && folded[end] === spelling[end - start]) end++;
      hidden.fill(1, start, end);
      start = folded.indexOf(prefix, end);
    }
  }
  return text.replace(/[^]/g, (unit, index: number) =>
    !hidden[index] ? unit : hidden[index - 1] ? "" : REDACTED,
  );
}

/** The secret and its parts: an error may quote a header without `Bearer`, or a cookie without its name. */
function partsOf(secret: string): string[] {
  const parts = secret.slice(0, 2_000).match(/(?<=^(?:Bearer|Basic|Token) |\w=)[^\s;]{8,}/gi) ?? [];
  return [secret.trim(), ...parts];
}

/** The text as it is, JSON-escaped and URL-encoded. */
function spellingsOf(text: string): string[] {
  const inQuery = new URLSearchParams({ "": text }).toString().slice(1);
  return [text, JSON.stringify(text).slice(1, -1), inQuery, inQuery.replaceAll("+", "%20")];
}

/** Lower case of the same length, so that indexes still match. Only "İ" would grow. */
const foldCase = (text: string): string => text.replaceAll("İ", "i").toLowerCase();
