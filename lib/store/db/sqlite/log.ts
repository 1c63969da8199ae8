// SQLite's write-ahead log. A commit is durable once it is there, so no sender waits while it is copied into the file.
import type { Outcome } from "./connection.js";

type Command = (text: string) => Promise<Outcome>;

export const WRITER_PRAGMAS = [
  "journal_mode = WAL",
  "synchronous = FULL",
  "cache_size = -32768",
  "secure_delete = ON",
];

/** The longer the log gets, the more writes to one page are copied as one. */
export const LONG_LOG_PAGES = 16_000;

/** After a failure the log keeps its pages, and the next try copies them. */
const tryLater = (): void => {};

export async function copyLongLog(command: Command): Promise<void> {
  const state = await command("PRAGMA wal_checkpoint(NOOP)").catch(tryLater);
  if (Number(state?.rows[0]?.log) >= LONG_LOG_PAGES)
    await command("PRAGMA wal_checkpoint(PASSIVE)").catch(tryLater);
}

/** Frees the disk, and tells whether it could: a reader that needs the log is given `waitMs` to finish. */
export async function emptyLog(command: Command, waitMs = 0): Promise<boolean> {
  await command(`PRAGMA busy_timeout = ${waitMs}`).catch(tryLater);
  const outcome = await command("PRAGMA wal_checkpoint(TRUNCATE)").catch(tryLater);
  await command("PRAGMA busy_timeout = 5000").catch(tryLater);
  return outcome?.rows[0]?.busy === 0;
}
