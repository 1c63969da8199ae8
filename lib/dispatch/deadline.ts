import type { Clock } from "./clock";
import { onAbort } from "./on-abort";

export type Interruption = "timeout" | "cancelled";

/** The time limit of one call, across its attempts. It aborts the tool's signal, and does not wait for the tool. */
export class Deadline {
  readonly #clock: Clock;
  readonly #endsAt: number;
  readonly #cancelTimer: () => void;
  readonly #stopListening?: () => void;
  #cancelSleep?: () => void;
  #controller?: AbortController;
  #interruption?: { reason: unknown };

  constructor(
    clock: Clock,
    timeoutMs: number,
    outer: AbortSignal | undefined,
    onInterrupt: (why: Interruption) => void,
  ) {
    this.#clock = clock;
    this.#endsAt = clock.now() + timeoutMs;
    const interrupt = (why: Interruption, reason: unknown) => {
      this.#interruption = { reason };
      this.release();
      onInterrupt(why);
      this.#controller?.abort(reason);
    };
    this.#cancelTimer = clock.after(timeoutMs, () =>
      interrupt("timeout", new DOMException("The tool call timed out.", "TimeoutError")),
    );
    this.#stopListening = outer && onAbort(outer, () => interrupt("cancelled", outer.reason));
  }

  /** Made on first use: an `AbortController` adds a fifth to the cost of a call, and most tools never read it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#interruption) this.#controller.abort(this.#interruption.reason);
    return this.#controller.signal;
  }

  get isInterrupted(): boolean {
    return this.#interruption !== undefined;
  }

  get remainingMs(): number {
    return this.#endsAt - this.#clock.now();
  }

  /** Never ends if the call is interrupted meanwhile. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => (this.#cancelSleep = this.#clock.after(ms, resolve)));
  }

  release(): void {
    this.#cancelTimer();
    this.#cancelSleep?.();
    this.#stopListening?.();
  }
}
