import QuickLRU from "quick-lru";
import { MINUTE } from "../../core/durations";
import { isFullLengthId, isGloballyUniqueId } from "../../core/ids";
import type { History, Step } from "./history";
import type { Thread, Timestamp } from "./pairer";

/** A call that an earlier request or reply showed. */
export interface KnownCall {
  /** The pairer's id for it. */
  id: string;
  seq: number;
  thread: Pick<Thread, "conversation">;
  /** How it was last shown, and when. */
  step: Omit<Step, "toolCall">;
  seen: Timestamp;
  /** The number of messages after its own in that request. */
  messagesAfter: number;
  previous?: KnownCall;
  /** It was first met deep in a history, and not as it was made. */
  wasPast: boolean;
  /** The request that began its conversation was seen too. */
  hadOpening?: boolean;
  /** A later call follows it. */
  isContinued?: boolean;
  /** The model has had the last word since. */
  isFinished?: boolean;
}

const REMEMBERED = { calls: 20_000, openings: 1_000, alike: 20 };
/** A client repeats a request that failed within this time. */
const RETRY_WITHIN = 10 * MINUTE;

/**
 * Tells which calls of a request's history were seen before. Ids cannot, since local models reuse theirs, and neither
 * can the history's hash alone: system prompts change, windows slide, and a daily job begins alike each day.
 */
export class KnownCalls {
  readonly #byHash = new QuickLRU<string, KnownCall>({ maxSize: REMEMBERED.calls });
  /** The latest calls of conversations, by their key. */
  readonly #latest = new QuickLRU<string, KnownCall[]>({ maxSize: REMEMBERED.calls });
  /** The prompts of conversations that have begun and made no call yet. */
  readonly #openings = new QuickLRU<string, true>({ maxSize: REMEMBERED.openings });

  /** For each step of the history, the call that it repeats. `scope` is the conversation, where it is named. */
  match(history: History, scope: string, now: Timestamp): (KnownCall | undefined)[] {
    const { steps } = history;
    if (steps.length === 0 && history.prompt) this.#openings.set(scope + history.prompt, true);
    const repeated = this.#repeated(history, scope, now);
    const last = repeated.at(-1);
    if (steps.some(({ toolCall }) => isGloballyUniqueId(toolCall.id))) return repeated;
    if (last?.step.result && !this.#mayBeNew(last, history, scope, now)) return repeated;
    return this.#continued(history, scope) ?? repeated;
  }

  /** Whether a request with no calls has just sent the prompt that this step answers. */
  followsOpening({ prompt }: Step, scope: string): boolean {
    return this.#openings.has(scope + prompt);
  }

  /** The same for a reply's calls. One with a reusable id is always a new call. */
  repeatsInReply(steps: Step[], scope: string): (KnownCall | undefined)[] {
    return steps.map((step) =>
      isFullLengthId(step.toolCall.id) ? this.#byHash.get(hashKey(step, scope)) : undefined,
    );
  }

  /** Notes that a request or a reply has shown the call as `step`. */
  remember(call: KnownCall, step: Step, history: History, scope: string, now: Timestamp): void {
    const { toolCall, ...shown } = step;
    const isNew = call.step === step;
    call.step = { ...shown, prompt: isNew ? step.prompt : call.step.prompt };
    call.seen = now;
    call.messagesAfter = history.length - step.index;
    this.#byHash.set(hashKey(step, scope), call);
    if (!isNew || isGloballyUniqueId(toolCall.id)) return;
    if (call.previous) call.previous.isContinued = true;
    else call.hadOpening = this.#openings.delete(scope + step.prompt);
    const others = (this.#latest.get(scope + step.key) ?? []).filter(({ isContinued }) => !isContinued);
    this.#latest.set(scope + step.key, [call, ...others.slice(0, REMEMBERED.alike)]);
  }

  /** Whether a request that was seen before may bring a new result: of a run that goes alike, or of a poll in a full window. */
  #mayBeNew(last: KnownCall, { steps }: History, scope: string, now: Timestamp): boolean {
    const alike = this.#latest.get(scope + last.step.key) ?? [];
    if (alike.some(({ step }) => step.result === undefined)) return true;
    const isLater = gapBetween(last.seen, now) > 0;
    if (last.seq >= steps.length) return isLater || now.estimated === true;
    return isLater && steps.at(-2)?.key === last.step.key;
  }

  /** The calls that have the very same history as before, unless this is another run that went alike. */
  #repeated(history: History, scope: string, now: Timestamp): (KnownCall | undefined)[] {
    const calls: (KnownCall | undefined)[] = [];
    for (const [index, step] of history.steps.entries()) {
      const call = this.#byHash.get(hashKey(step, scope));
      const isSameRun = (call: KnownCall) =>
        agreeOnResult(call, step) &&
        (index === 0
          ? !this.#isAnotherRun(call, history, scope, now)
          : call.previous !== undefined && call.previous === calls[index - 1]);
      calls.push(call && (isFullLengthId(step.toolCall.id) || isSameRun(call)) ? call : undefined);
    }
    return calls;
  }

  /** `first` is the first call of a conversation that began as this history does. */
  #isAnotherRun(first: KnownCall, history: History, scope: string, now: Timestamp): boolean {
    const { index, prompt } = history.steps[0]!;
    const gap = gapBetween(first.seen, now);
    // A log that has only each run's last request shows no beginnings, so time must tell.
    if (history.lastReplyIndex > index)
      return (
        first.wasPast &&
        gap > RETRY_WITHIN &&
        history.lastPromptIndex < index &&
        history.length - index <= first.messagesAfter
      );
    // The files of a log may be read last first.
    if (this.#openings.has(scope + prompt)) return !(first.wasPast && now.time < first.seen.time);
    return !first.hadOpening && (first.isContinued === true || gap > (first.isFinished ? 0 : RETRY_WITHIN));
  }

  /** The calls of the conversation that this history goes on from, whatever it has dropped or reworded. */
  #continued(history: History, scope: string): (KnownCall | undefined)[] | undefined {
    const { steps } = history;
    for (let at = steps.length - 1; at >= 0; at--) {
      const step = steps[at]!;
      for (const latest of this.#latest.get(scope + step.key) ?? []) {
        if (latest.isContinued || !goesOnFrom(latest, step, history)) continue;
        const calls = callsUpTo(latest, steps.slice(0, at + 1));
        if (calls) return calls;
      }
    }
    return undefined;
  }
}

const hashKey = ({ toolCall, timelessHash }: Step, scope: string): string =>
  isGloballyUniqueId(toolCall.id) ? toolCall.id : scope + timelessHash;

const gapBetween = (a: Timestamp, b: Timestamp): number =>
  a.estimated || b.estimated ? 0 : Math.abs(a.time - b.time);

function agreeOnResult({ step: known }: KnownCall, { result }: Step): boolean {
  return known.result === undefined || result === undefined || known.result === result;
}

function goesOnFrom(latest: KnownCall, step: Step, history: History): boolean {
  if (history.length - step.index <= latest.messagesAfter) return false;
  return isFullLengthId(step.toolCall.id) || agreeOnResult(latest, step);
}

/** The calls, up to `latest`, that the steps show, if they are all in its conversation. The steps may leave some out. */
function callsUpTo(latest: KnownCall, steps: Step[]): KnownCall[] | undefined {
  const calls: KnownCall[] = [];
  let call: KnownCall | undefined = latest;
  for (const step of steps.toReversed()) {
    while (call && call.step.key !== step.key) call = call.previous;
    if (!call) return undefined;
    // What a window keeps of the first prompt, or a summary, comes before the first call that is left.
    const followsCut = call.previous !== undefined && step === steps[0];
    const isReworded = step.prompt !== "" && step.prompt !== call.step.prompt && !followsCut;
    if (isReworded && !isFullLengthId(step.toolCall.id)) return undefined;
    calls.push(call);
    call = call.previous;
  }
  return calls.reverse();
}
