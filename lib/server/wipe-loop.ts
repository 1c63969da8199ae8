import { MINUTE, SECOND } from "../core/durations";
import type { Database } from "../store/db/database";
import { countWipeRequests, wipeIfRequested } from "../store/db/wipe";
import type { Loop } from "./loops";

/** Waits for a run of deletions to end, so that the file is written anew once and not after each batch. */
export function wipeLoop(db: Database): Loop {
  let lastCount = 0;
  return {
    name: "Wiping deleted text from the database's files",
    idleMs: SECOND,
    // An attempt that fails for want of space fills the disk for a moment.
    retryMs: 10 * MINUTE,
    async step() {
      const count = await countWipeRequests(db);
      if (count === lastCount) await wipeIfRequested(db);
      lastCount = count;
      return false;
    },
  };
}
