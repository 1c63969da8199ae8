import type { Reader } from "../db/database";

/** Rejects if the database does not answer. */
export async function ping(db: Reader): Promise<void> {
  await db.selectFrom("projects").select("name").limit(1).execute();
}
