/** Time and randomness, so that tests and simulations can supply their own. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls back after `ms`, unless the returned function is called first. */
  after(ms: number, callback: () => void): () => void;
  /** From 0 up to 1, for jitter. */
  random(): number;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    // Clearing the last referenced timer makes Node rebuild its timer list, which adds a tenth to the cost of a call.
    return () => clearTimeout(timer.unref?.() ?? timer);
  },
  random: () => Math.random(),
};
