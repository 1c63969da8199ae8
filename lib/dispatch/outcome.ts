import type { FailureClass } from "../core/classes";
import type { ContentBlock } from "./api-types";
import type { ToolFailureOptions } from "./tool-failure";

/** A failure as plain data, which is safe to read whatever was thrown. */
export interface Failure extends Omit<ToolFailureOptions, "cause"> {
  class: FailureClass;
  /** What went wrong, fit for the model. */
  cause: string;
  /** The cause in words that hold nothing of the input, where there are such. */
  plainCause?: string;
  detail?: string;
  /** The tool had started, and nobody knows how far it got. */
  mayHaveActed?: boolean;
}

export interface Outcome {
  /** Exactly one of these two is set. */
  content?: string | ContentBlock[];
  failure?: Failure;
  /** Absent when the tool did not run. */
  attempts?: number;
}

const TRANSIENT = new Set<FailureClass>(["timeout", "rate_limited", "unavailable"]);

/** Whether the same call could work later. */
export function isTransient(failure: Failure): boolean {
  return failure.retryable === undefined
    ? TRANSIENT.has(failure.class)
    : failure.retryable &&
        (TRANSIENT.has(failure.class) || failure.class === "internal" || failure.class === "unknown");
}
