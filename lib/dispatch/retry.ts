import { backoffMs } from "../core/backoff";
import type { Tool } from "./define-tool";
import { isTransient, type Failure } from "./outcome";

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 2_000;

/** How long to wait before another attempt; undefined if there is to be none. */
export function retryWaitMs(
  tool: Pick<Tool, "idempotent" | "retries">,
  failure: Failure,
  attempts: number,
  remainingMs: number,
  random: number,
): number | undefined {
  const isSafe = tool.idempotent || failure.retryable === true;
  if (attempts > tool.retries || !isSafe || !isTransient(failure)) return undefined;
  const wait = failure.retryAfterMs ?? backoffMs(attempts, FIRST_BACKOFF_MS, MAX_BACKOFF_MS, random);
  return wait < remainingMs ? wait : undefined;
}
