import sql, { type Sql } from "sql-template-tag";
import type { Database } from "../db/database";

/** Keeps every notice from a destination until `until`, on every server. */
export async function holdDestination(
  db: Database,
  destination: string,
  until: number,
  now: number,
): Promise<void> {
  await db.write(async (tx) => {
    await tx.execute(sql`DELETE FROM destination_holds WHERE ends_at <= ${now}`);
    await tx.execute(sql`
      INSERT INTO destination_holds (destination, ends_at) VALUES (${destination}, ${until})
      ON CONFLICT (destination) DO UPDATE SET ends_at = excluded.ends_at
      WHERE destination_holds.ends_at < excluded.ends_at`);
  });
}

export const isNotHeld = (destination: Sql, now: number): Sql =>
  sql`NOT EXISTS (SELECT 1 FROM destination_holds h WHERE h.destination = ${destination} AND h.ends_at > ${now})`;
