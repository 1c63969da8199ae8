import { oneOf } from "./finder";
import type { Certainty } from "./names";

export const REDACTED = "[redacted]";

const NOTHING = oneOf(
  "null none nil undefined true false yes no on off pending approved declined granted read write \\d{0,2}",
  "i",
);

/** Placeholders for a secret: `$TOKEN`, `${{ secrets.X }}`, `<your key>`, `****`. */
const PLACEHOLDER =
  /^(?:\$(?:[A-Z]+(?:_[A-Z\d]+)*|[a-z_]+|[a-z]+[A-Z][A-Za-z]*|env:\w+|\d)$|\$[{(]|\{\{|#\{|\{[A-Za-z_.]*\}$|<(?:[a-z_ -]+|[A-Z_ -]+|[A-Z][a-z_ -]+)>$|%\w+%$|%(?:[sqv]|\(\w+\)s)$|[*x•.…?]+$|\[(?:redacted|cut)\]$)/;

const PLAIN_WORD = "(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,10})";
const ORDINARY = oneOf(
  [
    ".{0,5}",
    `${PLAIN_WORD}(?:[-_\\s]${PLAIN_WORD})?`,
    // Stock tickers, ticket numbers, wallet addresses and URLs.
    "[a-z]{0,3}\\d?[A-Z]{2,8}\\d?(?:\\.[a-z])?",
    "[A-Z]{2,10}-\\d{1,8}",
    "0x[\\da-fA-F]{40}",
    "oauth\\d",
    "https?://\\S*",
  ].join(" "),
);
const PATH =
  /^(?:~|\.{1,2})?(?:\/[a-z\d_.-]+){2,}\/?$|^[\w./~-]+\.(?:json|ya?ml|pem|txt|env|key|[jt]s|py|md)$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export const isPlaceholder = (value: string): boolean => NOTHING.test(value) || PLACEHOLDER.test(value);

export const isPath = (value: string): boolean => PATH.test(value);

/** Whether it has `length` letters and digits in a row that no word, name or number would have. */
export function looksRandom(value: string, length: number): boolean {
  return (value.match(/[A-Za-z\d]+/g) ?? []).some((run) => {
    if (run.length < length || !/[A-Za-z]/.test(run)) return false;
    return /\d/.test(run) || run.split(/[a-z][A-Z]/).length * 5 > Math.max(run.length, 15);
  });
}

/** Whether a word in a sentence could only be a password. */
export function looksLikePassword(value: string): boolean {
  if (isPath(value) || value.length < 6) return false;
  return (
    looksRandom(value, 6) ||
    UUID.test(value) ||
    (/[A-Za-z]/.test(value) && /\d/.test(value) && /[!@#$%^&*]/.test(value))
  );
}

/** Whether `value` is a secret, under a name of that certainty. */
export function isSecretValue(certainty: Certainty, value: string): boolean {
  if (isPlaceholder(value)) return false;
  if (certainty === "certain") return true;
  if (certainty === "likely") return !isPath(value) && (!ORDINARY.test(value) || /secret|passw/i.test(value));
  return /^[\w+/=-]{16,}$/.test(value) && !UUID.test(value) && !isPath(value) && looksRandom(value, 14);
}
