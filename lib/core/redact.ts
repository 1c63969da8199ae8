import { commands } from "./secrets/commands";
import { byPattern, type Finder, type Span } from "./secrets/finder";
import { namedValues } from "./secrets/named-values";
import { certaintyOf } from "./secrets/names";
import { PATTERN_FINDERS } from "./secrets/patterns";
import { sqlInserts } from "./secrets/sql-inserts";
import { isSecretValue, REDACTED } from "./secrets/values";

export { REDACTED };

export interface RedactionOptions {
  /** Every match is removed, from any recorded text and from error text for the model. */
  patterns?: readonly RegExp[];
  /** Values under these keys are removed. Letter case, `_` and `-` are ignored. */
  keys?: readonly string[];
  /** What the built-in rules take for a secret is kept if its value or its key is one of these, or matches one. */
  allow?: readonly (string | RegExp)[];
}

export interface Redactor {
  /** The text with its secrets replaced. */
  text(text: string): string;
  /** Where the secrets are, sorted and without overlaps. */
  find(text: string): Span[];
  /** Whether the value of a field is a secret as a whole. */
  isSecret(key: string, value: unknown): boolean;
  /** The same redactor, but it adds to `kept` each value that `allow` keeps. */
  trackingAllowed(kept: Set<string>): Redactor;
}

const FINDERS = [namedValues, commands, sqlInserts, ...PATTERN_FINDERS].map(({ prefilter, find }) => ({
  prefilter: new RegExp(prefilter, "i"),
  find,
}));
const ANY_PREFILTER = new RegExp(FINDERS.map(({ prefilter }) => prefilter.source).join("|"), "i");
const SHORTEST_SECRET = 6;

const normalizeKey = (key: string): string => key.toLowerCase().replace(/[_\-. ]/g, "");
const stateless = (pattern: RegExp): RegExp => new RegExp(pattern, pattern.flags.replace(/[dgy]/g, ""));

export function createRedactor({ patterns = [], keys = [], allow = [] }: RedactionOptions = {}): Redactor {
  const ownKeys = new Set(keys.map(normalizeKey).filter(Boolean));
  const ownFinders = [...patterns.map(byOwnPattern), ...(ownKeys.size > 0 ? [byOwnKeys(ownKeys)] : [])];
  const allowedTexts = new Set(allow.filter((item) => typeof item === "string"));
  const allowedKeys = new Set([...allowedTexts].map(normalizeKey));
  const allowedPatterns = allow.filter((item) => typeof item !== "string").map(stateless);

  function redactorFor(kept?: Set<string>): Redactor {
    function isAllowed(value: string, key?: string): boolean {
      const allowed =
        allowedTexts.has(value) ||
        (key !== undefined && allowedKeys.has(normalizeKey(key))) ||
        allowedPatterns.some((pattern) => pattern.test(value) || (key !== undefined && pattern.test(key)));
      if (allowed) kept?.add(value);
      return allowed;
    }

    function find(text: string): Span[] {
      const mayHoldSecret = text.length >= SHORTEST_SECRET && ANY_PREFILTER.test(text);
      if (!mayHoldSecret && ownFinders.length === 0) return [];
      const builtIn = (mayHoldSecret ? FINDERS : [])
        .flatMap((finder) => (finder.prefilter.test(text) ? finder.find(text) : []))
        .filter(({ start, end, name }) => !isAllowed(text.slice(start, end), name));
      return mergeOverlaps([...builtIn, ...ownFinders.flatMap((findOwn) => findOwn(text))]);
    }

    const redactor: Redactor = {
      find,
      text: (text) => withoutSpans(text, find(text)),
      isSecret(key, value) {
        if (value === null || value === "" || typeof value === "boolean") return false;
        if (ownKeys.size > 0 && ownKeys.has(normalizeKey(key))) return true;
        const certainty = certaintyOf(key);
        if (!certainty) return false;
        if (typeof value !== "object")
          return isSecretValue(certainty, String(value)) && !isAllowed(String(value), key);
        // An object under a name such as `token` or `auth` is not removed whole: its fields are checked one by one.
        return (certainty === "certain" || /cookies?$|cred\w*$|secrets$/i.test(key)) && !isAllowed(key, key);
      },
      trackingAllowed: (notes) => (allow.length > 0 ? redactorFor(notes) : redactor),
    };
    return redactor;
  }
  return redactorFor();
}

export function withoutSpans(text: string, spans: readonly Span[]): string {
  if (spans.length === 0) return text;
  const kept = spans.map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(spans.at(-1)!.end)].join(REDACTED);
}

function mergeOverlaps(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else if (span.end > span.start) apart.push(span);
  }
  return apart;
}

function byOwnPattern(pattern: RegExp): Finder["find"] {
  const everyMatch = new RegExp(pattern, `${stateless(pattern).flags}g`);
  return (text) =>
    [...text.matchAll(everyMatch)].map(({ 0: match, index }) => ({
      start: index,
      end: index + match.length,
    }));
}

/** Finds `key=value` and `"key": "value"` in text, such as JSON that was sent as a string. */
function byOwnKeys(keys: Set<string>): Finder["find"] {
  const names = [...keys].map((key) =>
    [...key].map((letter) => letter.replace(/[$()*+?[\\\]^{|}]/, "\\$&")).join("[_-]?"),
  );
  const value = `(?:\\\\?["']([^"'\\\\\\n]+)|([^\\s"'&;,}\\\\]+))`;
  return byPattern(/./, new RegExp(`\\b(?:${names.join("|")})\\\\?["']?\\s{0,3}[:=]\\s{0,3}${value}`, "i"))
    .find;
}

export const defaultRedactor = createRedactor();
