import QuickLRU from "quick-lru";
import { MINUTE } from "../../core/durations";
import type { CallEvent } from "../../core/event";
import { hasAnthropicPrefix, hashOf, isFullLengthId } from "../../core/ids";
import type { Step } from "./history";
import type { Timestamp } from "./pairer";

/** Where a call was first met. */
export interface Sighting {
  moment: Timestamp;
  /** The conversation, where it is named. */
  scope: string;
  /** The file, or undefined for live traffic. */
  log?: string;
  replyId?: string;
}

/** How long before the request that shows a call's result the call was made. */
export type Age = "just now" | "earlier in the run" | "before the last prompt";

/** What tells a call from those that went alike in other runs. */
export interface Run extends Sighting {
  /** Names the call's turn and, if it is the first, its conversation. */
  name: string;
  firstHash: string;
}

const REMEMBERED = 20_000;
/** A log that is cut into files repeats, at the start of one, the calls at the end of the one before. */
const REPEATED_WITHIN = 30 * MINUTE;

/** Gives the calls of request logs and of the middleware ids that stay the same when the traffic is read again. */
export class CallIds {
  readonly #occurrences = new QuickLRU<string, number>({ maxSize: REMEMBERED });
  readonly #usedAliases = new QuickLRU<string, string>({ maxSize: REMEMBERED });

  runOf({ toolCall, hash, result = "" }: Step, sighting: Sighting): Run {
    const { moment, scope, log, replyId = "" } = sighting;
    if (isFullLengthId(toolCall.id)) return { ...sighting, name: hash, firstHash: hash };
    const marks = hashOf(scope, hash, moment.estimated ? "" : moment.time, replyId, result);
    // Runs that nothing tells apart are counted. A line with the same time or reply is a copy, and no other run.
    const isCounted = log === undefined || (moment.estimated && !replyId);
    const occurrence = isCounted ? (this.#occurrences.get(log + marks) ?? 0) + 1 : 1;
    if (isCounted) this.#occurrences.set(log + marks, occurrence);
    return { ...sighting, name: hashOf(marks, occurrence), firstHash: hash };
  }

  /** `step` is the call as the request that holds its result shows it. */
  idsOf(
    toolUseId: string,
    { hash, result = "" }: Omit<Step, "toolCall">,
    run: Run,
    age: Age,
  ): Pick<CallEvent, "id" | "alias"> {
    if (isFullLengthId(toolUseId)) return { id: hash };
    const { moment, scope, log, replyId } = run;
    const id = hashOf(run.name, result);
    const shared = scope ? hashOf(scope, hash) : hasAnthropicPrefix(toolUseId) ? toolUseId : hash;
    // Only the first of several alike may take the place of a stored call on slight evidence.
    if (!this.#usedAliases.has(shared)) this.#usedAliases.set(shared, id);
    const isFirst = id === this.#usedAliases.get(shared);
    if (!moment.estimated) {
      if (!isFirst || (age === "just now" && log === undefined))
        return { id, alias: { id: shared, earlierMs: 0 } };
      // Live traffic shows every request, so a call that is met late was recorded by another process.
      if (log === undefined || age === "before the last prompt") return { id, alias: { id: shared } };
      return {
        id,
        alias: { id: shared, earlierMs: age === "just now" ? 0 : REPEATED_WITHIN, laterMs: REPEATED_WITHIN },
      };
    }
    if (replyId && hash === run.firstHash) return { id, alias: { id: shared, same: "turn" } };
    return isFirst ? { id, alias: { id: shared } } : { id };
  }
}
