// SQLite keeps copies of deleted and overwritten text: in its log, and in the unused parts of pages that were split.
import sql from "sql-template-tag";
import type { Database, Reader, Transaction } from "./database";

/** Call it in the transaction that removes private text, so that the text is wiped even after a crash. */
export async function requestWipe(tx: Transaction): Promise<void> {
  if (tx.engine !== "sqlite") return;
  await tx.execute(sql`
    INSERT INTO wipe_requests (id, requests) VALUES ('file', 1)
    ON CONFLICT (id) DO UPDATE SET requests = wipe_requests.requests + 1`);
}

export async function countWipeRequests(db: Reader): Promise<number> {
  const [row] = await db.query<{ requests: number }>(sql`SELECT requests FROM wipe_requests`);
  return row?.requests ?? 0;
}

/**
 * Leaves no removed text in the SQLite files, if `requestWipe` asked for that. Writes wait meanwhile.
 * False if a long read, such as a backup, still needs the old pages: the request then stays, and a job tries again.
 */
export async function wipeIfRequested(db: Database): Promise<boolean> {
  const requests = await countWipeRequests(db);
  if (requests === 0) return true;
  if (!(await db.rewriteFile())) return false;
  await db.write((tx) => tx.execute(sql`DELETE FROM wipe_requests WHERE requests = ${requests}`));
  return true;
}
