import { setTimeout as sleep } from "node:timers/promises";
import { outageOf } from "../store/db/errors";

export interface Loop {
  name: string;
  /** The wait after a step that found nothing more to do. */
  idleMs: number;
  /** The wait after a step that failed, if not `idleMs`. */
  retryMs?: number;
  /** For work that can wait. After a step it rests for as long again, and goes on resting while this is true. */
  givesWay?: () => boolean;
  /** Does a short piece of work, and tells whether more is waiting. */
  step(): Promise<boolean>;
  /** Ends what its steps left running. */
  stop?(): Promise<void>;
}

/** Lets requests in between two steps of a long loop. */
const PAUSE_MS = 10;
/** So that a loop that gives way still gets on under constant load. */
const MAX_RESTS = 30;

/** Runs each loop over and over. The returned function stops them, and resolves once their steps have ended. */
export function startLoops(loops: Loop[], warn: (text: string) => void): () => Promise<void> {
  const stopping = new AbortController();
  const rest = (ms: number) => sleep(ms, undefined, { signal: stopping.signal }).catch(() => {});
  const running = loops.map(async ({ name, idleMs, retryMs = idleMs, givesWay, step }) => {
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
      const stepMs = performance.now() - start;
      if (!hasMore) await rest(lastReason === undefined ? idleMs : retryMs);
      else if (!givesWay) await rest(PAUSE_MS);
      else for (let rests = 0; rests === 0 || (rests < MAX_RESTS && givesWay()); rests++) await rest(stepMs);
    }
  });
  return async () => {
    stopping.abort();
    await Promise.all(running);
    await Promise.all(loops.map((loop) => loop.stop?.()));
  };
}
