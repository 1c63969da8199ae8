// SQLite's write-ahead log. A commit is durable once it is there, so no sender waits while it is copied into the file.
import type { Outcome } from "./connection.js";

type Command = (text: string) => Promise<Outcome>;

export const WRITER_PRAGMAS = [
  "journal_mode = WAL",
  "synchronous = FULL",
  "cache_size = -65536",
  "secure_delete = ON",
];

/** The longer the log gets, the more writes to one page are copied as one. */
export const LONG_LOG_PAGES = 16_000;

/** After a failure the log keeps its pages, and the next try copies them. */
const tryLater = (): void => {};

export async function copyLongLog(command: Command): Promise<void> {
  const state = await command("PRAGMA wal_checkpoint(NOOP)").catch(tryLater);
  if (Number(state?.rows[0]?.[1]) >= LONG_LOG_PAGES)
    await command("PRAGMA wal_checkpoint(PASSIVE)").catch(tryLater);
}

/** For a pause in writing: it frees the disk, and leaves no copy of what was deleted. It waits for no reader. */
export async function emptyLog(command: Command): Promise<void> {
  for (const pragma of ["busy_timeout = 0", "wal_checkpoint(TRUNCATE)", "busy_timeout = 5000"])
    await command(`PRAGMA ${pragma}`).catch(tryLater);
}
