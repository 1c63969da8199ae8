import type { CallEvent } from "../core/event";
import { isObject } from "../core/json";
import { findUnflaggedFailure } from "../core/unflagged";
import { asText, textOf, type ResultBlock } from "./blocks";

export type Outcome = Pick<CallEvent, "isError" | "class" | "message" | "errorCode">;

/** How a call ended, by its final result. */
export function outcomeOf(tool: string, input: unknown, result: ResultBlock): Outcome {
  if (result.type !== "tool_result" && result.type !== "mcp_tool_result")
    return serverOutcome(result.content);
  const text = textOf(result.content);
  if (result.is_error === true || result.status === "failed") return { isError: true, message: text };
  return { isError: false, ...findUnflaggedFailure({ tool, input, text }) };
}

function serverOutcome(content: unknown): Outcome {
  if (!isObject(content)) return { isError: false };
  if (asText(content.type)?.endsWith("_error")) {
    const errorCode = asText(content.error_code);
    return { isError: true, errorCode, message: asText(content.error_message) ?? errorCode };
  }
  if (typeof content.return_code === "number" && content.return_code !== 0) {
    const output = asText(content.stderr) ?? asText(content.stdout) ?? "";
    return {
      isError: false,
      class: "command_failed",
      message: `Exit code ${content.return_code}\n${output}`,
    };
  }
  return { isError: false };
}
