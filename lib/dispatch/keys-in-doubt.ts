import { blameOf, type FailureClass } from "../core/classes";
import { isGloballyUniqueId } from "../core/ids";
import { textOf } from "../messages/blocks";
import { fingerprintOf } from "./fingerprint";
import { classOfPast, type PastCall } from "./history";
import { isTransient, type Outcome } from "./outcome";
import { saysNotRun } from "./wording/refusals";

type Call = Pick<PastCall, "tool" | "input">;

const REMEMBERED_KEYS = 200;

/** Whether a call may have had its effect although it failed. An attempt that was retried may have, too. */
export function isInDoubt({ failure, attempts = 0 }: Outcome): boolean {
  if (!failure || attempts === 0) return false;
  return attempts > 1 || failure.mayHaveActed === true || isTransient(failure) || !isRefusal(failure.class);
}

/** The other side answered, and said no. A new try needs a new key, or it would be given the same answer. */
function isRefusal(failureClass: FailureClass): boolean {
  const others: FailureClass[] = ["denied", "declined", "expected", "rate_limited", "command_failed"];
  return (blameOf(failureClass) === "input" && failureClass !== "too_large") || others.includes(failureClass);
}

/** The idempotency keys of one conversation's calls in doubt. The same input gets its key again until it works. */
export class KeysInDoubt {
  #held: { tool: string; fingerprint: string; key: string }[] = [];

  /** Takes it out, so that a twin in the same turn does not get the same key. */
  take(call: Call): string | undefined {
    if (!this.#held.some(({ tool }) => tool === call.tool)) return undefined;
    const fingerprint = fingerprintOf(call);
    const index = this.#held.findIndex((held) => held.fingerprint === fingerprint);
    return index < 0 ? undefined : this.#held.splice(index, 1)[0]!.key;
  }

  keep(call: Call, key: string): void {
    if (this.#held.push({ tool: call.tool, fingerprint: fingerprintOf(call), key }) > REMEMBERED_KEYS)
      this.#held.shift();
  }

  /** Adds what a history shows. Only a provider's own id is a key that can be read from one. */
  restore(turns: readonly PastCall[][]): void {
    const past = new KeysInDoubt();
    const settled = new Set<string | undefined>();
    for (const turn of turns) {
      const keys = turn.map((call) => past.take(call));
      turn.forEach((call, index) => {
        const key = keys[index];
        if (!call.isError) settled.add(key);
        else if (key !== undefined) past.keep(call, key);
        else if (isGloballyUniqueId(call.toolUseId) && seemsInDoubt(call)) past.keep(call, call.toolUseId);
      });
    }
    // What this process saw for itself outranks what the text suggests.
    const known = this.#held.filter(({ key }) => !settled.has(key));
    const isNew = (fingerprint: string) => !known.some((held) => held.fingerprint === fingerprint);
    this.#held = [...past.#held.filter(({ fingerprint }) => isNew(fingerprint)), ...known];
  }
}

/** Text that shows no class is taken to be in doubt: a reused key costs less than a second payment. */
function seemsInDoubt(call: PastCall): boolean {
  return !saysNotRun(textOf(call.content)) && !isRefusal(classOfPast(call)!);
}
