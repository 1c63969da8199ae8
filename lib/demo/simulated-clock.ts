import type { Clock } from "../dispatch";
import { Chance } from "./chance";

/** A clock that jumps to its next timer whenever the program has nothing else to do. */
export class SimulatedClock implements Clock {
  chance = new Chance();
  time = 0;
  readonly #timers = new Set<{ at: number; callback: () => void }>();
  #isTicking = false;

  now(): number {
    return this.time;
  }

  random(): number {
    return this.chance.next();
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { at: this.time + ms, callback };
    this.#timers.add(timer);
    this.#tickSoon();
    return () => void this.#timers.delete(timer);
  }

  #tickSoon(): void {
    if (this.#isTicking) return;
    this.#isTicking = true;
    setImmediate(() => {
      this.#isTicking = false;
      const [first] = [...this.#timers].sort((a, b) => a.at - b.at);
      if (!first) return;
      this.#timers.delete(first);
      this.time = first.at;
      first.callback();
      this.#tickSoon();
    });
  }
}
