import { MINUTE } from "../core/durations";

/** A loop with no fault for this long is no longer going. */
const IDLE = 10 * MINUTE;

interface LoopFacts {
  recoveryId: string | null;
  capped: boolean;
  /** The next other tool that the conversation called. */
  switchedTo: string | null;
  atEstimated: boolean;
  lastFaultAt: number;
}

export function endingOf(loop: LoopFacts, now: number) {
  if (loop.recoveryId !== null) return "recovered";
  if (loop.capped) return "capped";
  if (loop.switchedTo !== null) return "switched";
  return !loop.atEstimated && now - loop.lastFaultAt < IDLE ? "ongoing" : "abandoned";
}
