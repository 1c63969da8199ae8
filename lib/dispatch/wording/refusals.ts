import { cut, plural } from "../../core/text";
import { listSome } from "../../schema/describe";
import { nearestName } from "../../schema/nearest";
import type { Failure } from "../outcome";

/** Failures that the dispatcher finds by itself. */

/** Any likeness at all is a better hint than none. */
const FAINTLY_SIMILAR = 0.2;

export function unknownTool(name: string, known: readonly string[]): Failure {
  const nearest = nearestName(name, known, FAINTLY_SIMILAR);
  const list = known.length > 0 ? `The tools are: ${listSome(known)}.` : "No tools are available.";
  return {
    class: "unknown_tool",
    cause: `There is no tool named \`${cut(name, 128)}\`.`,
    next: nearest ? `Did you mean \`${nearest}\`?` : list,
  };
}

export function truncated(): Failure {
  return {
    class: "truncated",
    cause: "Your message was cut off at the token limit, so this call may be incomplete and was not run.",
    next: "Send it again with less input, or split it into smaller calls.",
  };
}

export function notAsked(stopReason: string): Failure {
  return {
    class: "cancelled",
    cause: `This call was not run, because the message ended with ${cut(stopReason, 60)}.`,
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

export function blocked(tool: string, failingTurns: number): Failure {
  return {
    class: "blocked",
    cause: `${tool} failed in ${plural(failingTurns, "turn")} in a row, and was not run again.`,
    next: "Do not retry. Tell the user what you tried and what went wrong.",
  };
}

export function capWarning(tool: string, failingTurns: number, stopAfter: number): string {
  const warning = `Warning: ${tool} has failed in ${plural(failingTurns, "turn")} in a row`;
  const left = stopAfter - failingTurns;
  if (left <= 0) return `${warning}, and will not be run again. Do not retry; tell the user.`;
  const limit = Number.isFinite(left) ? `, and is stopped after ${left} more` : "";
  return `${warning}${limit}. Change your approach or ask the user.`;
}
