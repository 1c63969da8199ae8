// SQLite keeps copies of deleted and overwritten text: in its log, and in the unused parts of pages that were split.
import { engineOf, type Database, type Reader, type Transaction } from "./database";

/** Call it in the transaction that removes private text, so that the text is wiped even after a crash. */
export async function requestWipe(tx: Transaction): Promise<void> {
  if (engineOf(tx) !== "sqlite") return;
  await tx
    .insertInto("wipeRequests")
    .values({ id: "file", requests: 1 })
    .onConflict((conflict) =>
      conflict.column("id").doUpdateSet((eb) => ({ requests: eb("wipeRequests.requests", "+", 1) })),
    )
    .execute();
}

export async function countWipeRequests(db: Reader): Promise<number> {
  const row = await db.selectFrom("wipeRequests").select("requests").executeTakeFirst();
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
  await db.write((tx) => tx.deleteFrom("wipeRequests").where("requests", "=", requests).execute());
  return true;
}
