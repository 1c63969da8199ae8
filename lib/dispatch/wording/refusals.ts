import { cut, plural } from "../../core/text";
import type { Ending } from "../../formats/message";
import { listSome } from "../../schema/describe";
import { nearestName } from "../../schema/nearest";
import type { Failure } from "../outcome";

/** Failures that the dispatcher finds by itself. */

/** Any likeness at all is a better hint than none. */
const MIN_SIMILARITY = 0.2;

export function unknownTool(name: string, known: readonly string[]): Failure {
  const nearest = nearestName(name, known, MIN_SIMILARITY);
  const list = known.length > 0 ? `The tools are: ${listSome(known)}.` : "No tools are available.";
  return {
    class: "unknown_tool",
    cause: `There is no tool named \`${cut(name, 128)}\`.`,
    next: nearest ? `Did you mean \`${nearest}\`?` : list,
  };
}

/** Why the calls of a reply must not run, if they must not. */
export function refusalFor(ending: Ending, stopReason = ""): Failure | undefined {
  switch (ending) {
    case "awaits_results":
      return undefined;
    case "cut_off":
      return {
        class: "truncated",
        cause: "Your message was cut off at the token limit, so this call may be incomplete and was not run.",
        next: "Send it again with less input, or split it into smaller calls.",
      };
    case "broke_schema":
      return {
        class: "invalid_input",
        cause: "Your message broke a strict schema and was discarded, so this call was not run.",
      };
    default:
      return {
        class: "cancelled",
        cause: `This call was not run, because the message ended with ${cut(stopReason, 60)}.`,
      };
  }
}

export function notJson(): Failure {
  return {
    class: "invalid_input",
    cause: "Invalid input: it is not a valid JSON object, so the call was not run.",
    next: "Send it again as valid JSON, with quotes and line breaks inside strings escaped.",
  };
}

export function cancelled(tool: string, hadStarted: boolean): Failure {
  const cause = `${tool} was ${hadStarted ? "interrupted before it finished" : "interrupted before it started"}.`;
  return { class: "cancelled", cause, mayHaveActed: hadStarted };
}

export function timedOut(tool: string, timeoutMs: number, hadStarted: boolean): Failure {
  return {
    class: "timeout",
    cause: `${tool} timed out after ${timeoutMs / 1000} s.`,
    mayHaveActed: hadStarted,
  };
}

/** `problem` is what was thrown as the result was made into content. */
export function unusableResult(tool: string, problem: Failure): Failure {
  const ran = { detail: problem.detail, mayHaveActed: true };
  return problem.class === "too_large"
    ? { ...ran, class: "too_large", cause: `${tool} ran, but ${problem.cause}`, next: "Ask for less." }
    : { ...ran, class: "internal", cause: `${tool} ran, but its result could not be read.` };
}

export function blocked(tool: string, failingTurns: number): Failure {
  return {
    class: "blocked",
    cause: `${tool} failed in ${plural(failingTurns, "turn")} in a row, and was not run again.`,
    next: "Do not retry. Tell the user what you tried and what went wrong.",
  };
}

/** Whether an error text says that the call never ran, for a reason other than its input. */
export function saysNotRun(text: string): boolean {
  return /^(?:Blocked: |Your message |Cancelled: (?:This call was not run|\S+ was interrupted before it started))/.test(
    text,
  );
}

/** `left` is how many more failing turns stop the tool. */
export function capWarning(tool: string, failingTurns: number, left: number): string {
  const warning = `Warning: ${tool} has failed in ${plural(failingTurns, "turn")} in a row`;
  if (left <= 0) return `${warning}, and will not be run again. Do not retry; tell the user.`;
  const limit = Number.isFinite(left) ? `, and is stopped after ${left} more` : "";
  return `${warning}${limit}. Change your approach or ask the user.`;
}
