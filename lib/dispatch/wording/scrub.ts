import type { Redactor } from "../../core/redact";
import { cleanText } from "../../core/snapshot";
import { withoutStackFrames } from "./stacks";

const EXAMINED_LENGTH = 2_000;
const ADDRESS = "[address]";

const URL_IN_TEXT = /\b(?:jdbc:)?[a-z][a-z\d+]{1,20}:\/\/(?:\[redacted\]|[^\s"'<>)])*[^\s"'<>).,;:]/gi;
const INTERNAL_SUFFIX =
  "internal|local|localdomain|lan|corp|intranet|private|svc|consul|home\\.arpa|(?:rds|cache|elb)\\.amazonaws\\.com";
const INTERNAL_NAME = `(?:[a-z\\d-]{1,63}\\.){1,8}(?:${INTERNAL_SUFFIX})(?:\\.[a-z\\d-]{1,63}){0,4}`;
const PRIVATE_HOST = new RegExp(`^(?:[^.]+|[\\d.]+|${INTERNAL_NAME}|(?:internal|intranet|corp)[.-].*)$`, "i");

const HOSTS: readonly RegExp[] = [
  new RegExp(`(?<![\\w./-])(?:${INTERNAL_NAME}|localhost)\\b(?![\\w-])(?::\\d{2,5})?`, "gi"),
  /(?<![\w.])(?:10\.\d{1,3}|127\.\d{1,3}|169\.254|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d{1,3}\.\d{1,3}\b(?::\d{2,5})?/g,
  /(?<![\w:])\[?(?:::1|f[cde][\da-f]{2}:[\da-f:]{2,40})\b\]?(?::\d{2,5})?/gi,
  /(?<=\b(?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH) )[\w.:-]+/g,
  /\b(?:host|hostname|server|data source|user id|uid|dbname)=[^\s;]+/gi,
];

/** In text about a dependency these are taken to be internal. Elsewhere they may be data. */
const POSSIBLE_HOSTS: readonly RegExp[] = [
  /(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}\b(?::\d{2,5})?/g,
  /(?<![\w./-])[a-z][\w.-]{0,100}:\d{4,5}\b/gi,
  /(?<='@')[\w.-]+/g,
  /(?<=\b(?:host|server)(?: at)? ["'`])[\w.-]+/gi,
  /(?<=\b(?:host|connect(?:ing|ion)? to) )[a-z]+[\d.-][\w.-]*\w/gi,
];

const DOMAIN = /(?<![\w./@-])(?:[a-z\d-]{1,63}\.){2,8}(?:com|net|org|io|dev|cloud|app)\b/gi;

/** A tool author's message without secrets, stack frames, connection strings and internal hosts. */
export function scrubText(text: string, redactor: Redactor): string {
  const withoutUrls = withoutStackFrames(cleanText(text, EXAMINED_LENGTH, redactor)).replace(
    URL_IN_TEXT,
    (url) => (isPublicPage(url) ? url : ADDRESS),
  );
  return hide(withoutUrls, HOSTS)
    .replace(/\n\s*\n/g, "\n")
    .trim();
}

/** The same for a message about a dependency, which often quotes that dependency's own error. */
export function scrubDependencyText(text: string, redactor: Redactor): string {
  return hide(scrubText(text, redactor), POSSIBLE_HOSTS);
}

/** The same for the message of any other error, which may come from deep inside a dependency. */
export function scrubForeignText(text: string, redactor: Redactor): string {
  return hide(scrubText(text, redactor), [URL_IN_TEXT, ...POSSIBLE_HOSTS, DOMAIN]);
}

function hide(text: string, patterns: readonly RegExp[]): string {
  return patterns.reduce((rest, pattern) => rest.replace(pattern, ADDRESS), text);
}

function isPublicPage(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password, hostname } = new URL(text);
  return /^https?:$/.test(protocol) && !username && !password && !PRIVATE_HOST.test(hostname);
}
