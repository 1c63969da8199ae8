import { setTimeout as sleep } from "node:timers/promises";
import { outageOf } from "../store/db/errors";

export interface Job {
  name: string;
  /** The wait after a step that found nothing more to do. */
  idleMs: number;
  /** The share of the time that it may take while more is waiting. All of it, by default. */
  share?: number;
  /** Does a short piece of work, and tells whether more is waiting. */
  step(): Promise<boolean>;
}

/** Lets requests in between two steps of a long job. */
const BREATH_MS = 10;

/** Runs each job over and over. The returned function stops them, and resolves once their steps have ended. */
export function startJobs(jobs: Job[], warn: (text: string) => void): () => Promise<void> {
  const stopping = new AbortController();
  const running = jobs.map(async ({ name, idleMs, share = 1, step }) => {
    let lastReason: string | undefined;
    while (!stopping.signal.aborted) {
      const start = performance.now();
      let hasMore = false;
      try {
        hasMore = await step();
        lastReason = undefined;
      } catch (error) {
        const outage = outageOf(error);
        const reason = outage ? `the database is unavailable (${outage})` : String(error);
        if (reason !== lastReason) warn(`${name} failed and will be tried again: ${reason}`);
        lastReason = reason;
      }
      const restMs = BREATH_MS + (performance.now() - start) * (1 / share - 1);
      await sleep(hasMore ? restMs : idleMs, undefined, { signal: stopping.signal }).catch(() => {});
    }
  });
  return async () => {
    stopping.abort();
    await Promise.all(running);
  };
}
