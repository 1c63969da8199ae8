import sql from "sql-template-tag";
import type { Reader } from "../db/database";

/** Rejects if the database does not answer. */
export async function ping(db: Reader): Promise<void> {
  await db.query(sql`SELECT name FROM toolfault_migrations LIMIT 1`);
}
