import { isObject, parseJson } from "./json";
import { LIMITS } from "./limits";

// eslint-disable-next-line no-control-regex -- terminal colours begin with ESC
const DECORATION = /\u001b\[[\d;]{0,20}[A-Za-z]|<\/?(?:tool_use_error|error)>|\r/g;

/** The start of an error message, without colours and wrapping tags. */
export function plainError(message: string): string {
  return message
    .slice(0, 2 * LIMITS.messageLength)
    .replace(DECORATION, "")
    .trim();
}

/** The part of a plain message that says what went wrong. What follows it is often an echo of the input. */
export function statementOf(text: string): string {
  const traceback = exceptionOfTraceback(text);
  if (traceback) return traceback;
  const jsonStart = text.slice(0, 200).search(/\{\s*"|\[\s*\{/);
  const said = jsonStart < 0 ? [] : errorFields(parseJson(text.slice(jsonStart)), 0);
  if (said.length > 0) return text.slice(0, jsonStart).replaceAll("\n", " ") + [...new Set(said)].join(": ");
  const lines = linesOf(text);
  const last = lines.findIndex((line) => !isLeadIn(line));
  return lines.slice(0, last < 0 ? 3 : Math.min(last + 1, 8)).join(" ");
}

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Python prints the exception last, as the first line of a traceback that is not indented. */
export function exceptionOfTraceback(text: string): string | undefined {
  const start = text.lastIndexOf("Traceback (most recent call last):");
  return start < 0 ? undefined : /\n(\w[^\n]*)/.exec(text.slice(start))?.[1];
}

/** A heading, an opening bracket, or a line that announces the next. */
function isLeadIn(line: string): boolean {
  return /^#|[:[{,]$|validation errors? for \S{1,100}$/.test(line);
}

const ERROR_FIELD =
  /^(?:errors?|err|(?:error_?|err_?|status_?)?(?:code|type|message|msg|description)|detail|status|reason|title|info|information|note|body|path|loc|results?)$/i;

function errorFields(value: unknown, depth: number): string[] {
  if (typeof value === "string") return depth > 0 && value.trim() ? [linesOf(value)[0] ?? ""] : [];
  if (depth > 5) return [];
  if (Array.isArray(value)) {
    const isPath = value.every((item) => typeof item !== "object");
    return isPath ? errorFields(value.join("."), depth) : errorFields(value[0], depth + 1);
  }
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    if (typeof item === "number") return /code$|^status$/i.test(key) ? [`code ${item}`] : [];
    return ERROR_FIELD.test(key) ? errorFields(item, depth + 1) : [];
  });
}
