import { classify } from "../core/classify";
import { isObject, parseJson } from "../core/json";
import { LIMITS } from "../core/limits";
import { cut } from "../core/text";
import { findUnflaggedFailure, type ToolResult, type UnflaggedFailure } from "../core/unflagged";
import { errorTextOfMcpResult, isMcpResult } from "../formats/mcp/result";
import { ToolFailure } from "./tool-failure";

const EXAMINED_LENGTH = 2_000;
const ERROR_OBJECT_LENGTH = 20_000;

/** Opens with an error's heading, and has its frames: Python's, or those of JavaScript, the JVM and .NET. */
const STACK_TRACE =
  /^\s*(?:Traceback \(most recent call last\):\s+File "|[\w.$]{0,100}(?:Error|Exception)\b[^]*?\n[ \t]+at \S)/;

/** Members that say outright that the call failed. A `title` or `message` may be data, whatever its words. */
const FAILURE_MEMBER = /^(?:errors?|error_?(?:message|msg)|is_?error|success|ok|status)$/i;
const MENTIONS_FAILURE_MEMBER = /"(?:error|is_?error|success|ok|status)/i;
/** Other fields that an error object may have. */
const ERROR_MEMBER =
  /^(?:error_?\w*|\w*code|message|msg|details?|reason|hint|type|title|instance|name|stack|retry\w*|(?:request|trace)_?id|timestamp|path|doc\w*url)$/i;

/**
 * Finds an error that a tool returned instead of throwing. The dispatcher's tools normally throw, so this is
 * strict: the whole result must be an error object or a stack trace.
 */
export function findReturnedFailure(result: ToolResult): UnflaggedFailure | undefined {
  const { text } = result;
  const isStrong = STACK_TRACE.test(text.slice(0, EXAMINED_LENGTH)) || isErrorObject(text);
  return isStrong ? findUnflaggedFailure(result) : undefined;
}

function isErrorObject(text: string): boolean {
  if (text.length > ERROR_OBJECT_LENGTH || !MENTIONS_FAILURE_MEMBER.test(text)) return false;
  const value = parseJson(text);
  if (!isObject(value)) return false;
  const keys = Object.keys(value).filter((key) => value[key] !== null);
  return (
    keys.some((key) => FAILURE_MEMBER.test(key)) &&
    keys.every((key) => FAILURE_MEMBER.test(key) || ERROR_MEMBER.test(key))
  );
}

/** The failure that an MCP tool's result reports, if `value` is one that does. */
export function failureOfMcpResult(value: unknown, tool: string): ToolFailure | undefined {
  if (!isMcpResult(value) || value.isError !== true) return undefined;
  const message = errorTextOfMcpResult(value);
  const failureClass = classify({ tool, isError: true, message: cut(message, LIMITS.messageLength) });
  return new ToolFailure(failureClass ?? "unknown", message);
}
