import type { FailureClass } from "./classes";
import type { CallEvent } from "./event";

export type ClassifiableCall = Pick<
  CallEvent,
  "tool" | "isError" | "class" | "message" | "errorCode" | "httpStatus" | "stopReason" | "input"
>;

/** The class of a failure, or undefined for a success. */
export function classify(call: ClassifiableCall): FailureClass | undefined {
  if (call.class) return call.class;
  if (!call.isError) return undefined;
  return call.stopReason === "max_tokens" ? "truncated" : "unknown";
}
