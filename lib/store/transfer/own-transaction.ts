import { connect, type Location } from "../db/connect";
import type { Transaction } from "../db/database";

/** One transaction on a connection of its own. It migrates nothing, and runs once. */
export async function inOwnTransaction<Result>(
  location: Location,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  const db = await connect(location, true);
  return db.write(work).finally(() => db.close());
}
