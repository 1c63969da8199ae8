import type { FailureClass } from "./classes";
import { classify } from "./classify";
import { isObject, parseJson, type JsonObject } from "./json";
import {
  ERROR_OPENING,
  ORNAMENT,
  RECORD_MEMBER,
  REPORTING_TOOL,
  RUNTIME_NOTICE,
  SHORT_ERROR,
} from "./rules/unflagged";
import { isReadingTool, isShellTool } from "./tool-kinds";

export interface ToolResult {
  tool: string;
  input?: unknown;
  /** The whole text of a result that was not flagged as an error. */
  text: string;
}

export interface UnflaggedFailure {
  class: FailureClass;
  /** Not yet redacted or cut. */
  message: string;
}

const SHORT_LENGTH = 500;
/** An error is small. A larger JSON value is data, and is not worth parsing. */
const JSON_LENGTH = 20_000;

/** The failure that a tool returned as if it were a result, if it did. */
export function findUnflaggedFailure({ tool, input, text }: ToolResult): UnflaggedFailure | undefined {
  const message = text.trimStart();
  const start = message.slice(0, SHORT_LENGTH);
  const byRuntime = RUNTIME_NOTICE.test(start);
  if (!byRuntime && !(start.startsWith("{") ? isErrorObject(tool, message) : isErrorText(start, message))) {
    return undefined;
  }
  // A command that exited with zero may print what it likes.
  if (!byRuntime && isShellTool(tool)) return undefined;
  const failureClass = classify({ tool: byRuntime ? "" : tool, isError: true, message }) ?? "unknown";
  if (!byRuntime && isReadingTool(tool) && !isAboutTheReading(failureClass, message, input)) return undefined;
  return { class: failureClass, message };
}

function isErrorText(start: string, message: string): boolean {
  const lineEnd = start.indexOf("\n");
  const line = (lineEnd < 0 ? start : start.slice(0, lineEnd))
    .replace(ORNAMENT, "")
    .replaceAll("**", "")
    .trim();
  if (/^(?:no|0|without) /i.test(line) && !/^no such /i.test(line)) return false;
  return ERROR_OPENING.test(line) || (message.length <= SHORT_LENGTH && SHORT_ERROR.test(line));
}

/** Tells "this file could not be read" from a file that holds an error. */
function isAboutTheReading(failureClass: FailureClass, message: string, input: unknown): boolean {
  const values = isObject(input) ? Object.values(input) : [];
  if (values.some((value) => typeof value === "string" && value.length > 3 && message.includes(value)))
    return true;
  if (/^(?:error|failed|unable|could not|cannot)(?: to)? (?:read|open|get|fetch|execut|call)/i.test(message))
    return true;
  const isBrief =
    message.length <= SHORT_LENGTH && (message.startsWith("{") || !message.trim().includes("\n"));
  return isBrief && ["not_found", "denied", "too_large", "invalid_input"].includes(failureClass);
}

/** For an object that was cut short, or that Python printed. */
const ERROR_AS_FIRST_MEMBER =
  /^\{\s{0,20}["'](?:error["']:\s?(?:["'][^"']|\{\s{0,20}["'])|(?:success|ok)["']:\s?false|status["']:\s?["']error)/i;

/** Every sign that `reportsError` looks for has one of these words. Most results have none, and need no parsing. */
const MAY_REPORT_ERROR = /error|fail|false|status|code/i;

function isErrorObject(tool: string, message: string): boolean {
  if (message.length <= JSON_LENGTH && !MAY_REPORT_ERROR.test(message)) return false;
  const value = message.length <= JSON_LENGTH ? parseJson(message) : undefined;
  return isObject(value) ? reportsError(tool, value) : ERROR_AS_FIRST_MEMBER.test(message);
}

function reportsError(tool: string, object: JsonObject, isWrapped = false): boolean {
  const { success, ok, error, errors, status, data, results } = object;
  if (object.isError === true || object.is_error === true) return true;
  if (success === true || ok === true) return false;
  const isRecord = !("jsonrpc" in object) && Object.keys(object).some((key) => RECORD_MEMBER.test(key));
  const word = [status, object.result].find((value) => typeof value === "string")?.toLowerCase();
  if (isRecord) return !REPORTING_TOOL.test(tool) && (success === false || ok === false) && isSaid(error);
  if (word === "failed" || word === "failure" || word === "fail") return !REPORTING_TOOL.test(tool);
  if (success === false || ok === false || word === "error" || object.type === "error") return true;
  if ([error, object.error_message, object.errorMessage].some(isSaid)) return true;
  if (isSaid(errors)) return !isSaid(data) && !isSaid(results) && !REPORTING_TOOL.test(tool);
  if (Array.isArray(results) && results.length > 0) {
    return results.every((item) => isObject(item) && item.success === false && isSaid(item.error));
  }
  // An answer may be wrapped under the name of what it is about.
  const [only, ...others] = Object.values(object);
  if (isObject(only) && others.length === 0 && !isWrapped) return reportsError(tool, only, true);
  const code = Number(object.statusCode ?? object.status_code ?? status ?? object.code);
  return code >= 400 && code <= 599 && [object.message, object.msg, object.detail, object.title].some(isSaid);
}

/** Many APIs send `"error": null`, `""`, `0`, `[]` or `{}` with every success. */
function isSaid(value: unknown): boolean {
  if (typeof value === "string") return !/^(?:|0|none|null|ok|success|false)$/i.test(value);
  if (typeof value === "object" && value !== null) return Object.values(value).some((item) => item != null);
  return value === true;
}
