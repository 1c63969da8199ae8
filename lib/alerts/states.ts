import { MINUTE, SECOND } from "../core/durations";
import type { StoredAlert } from "../store/alerts/alerts";

/** A breach starts an alert. Lingering, a weaker condition, only keeps a firing one going, so that it does not flap. */
export type Level = "breach" | "lingering" | "clear";

export type AlertState = Pick<StoredAlert, "state" | "startedAt" | "firedAt" | "clearSince" | "resolvedAt">;

export const EVALUATE_EVERY = 5 * SECOND;
/** A breach must be seen twice, since half of a batch can look worse than the whole. */
const PENDING_FOR = EVALUATE_EVERY;
const CLEAR_FOR = MINUTE;

/** An alert's state after one more evaluation. Undefined if there is no alert, or a pending one did not fire. */
export function nextState(active: AlertState | undefined, level: Level, now: number): AlertState | undefined {
  if (active?.state === "firing") {
    if (level !== "clear") return active.clearSince === null ? active : { ...active, clearSince: null };
    const clearSince = active.clearSince ?? now;
    return now - clearSince >= CLEAR_FOR ? resolved(active, now) : { ...active, clearSince };
  }
  if (level !== "breach") return undefined;
  if (!active) return { state: "pending", startedAt: now, firedAt: null, clearSince: null, resolvedAt: null };
  return now - active.startedAt >= PENDING_FOR ? { ...active, state: "firing", firedAt: now } : active;
}

/** Ends an alert at once. */
export function resolved(active: AlertState, now: number): AlertState | undefined {
  return active.state === "firing" ? { ...active, state: "resolved", resolvedAt: now } : undefined;
}
