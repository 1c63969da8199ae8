import sql from "sql-template-tag";
import type { Database, Reader } from "./db/database";

export async function storeSession(db: Database, hash: string, endsAt: number, now: number): Promise<void> {
  await db.write(async (tx) => {
    await tx.execute(sql`DELETE FROM sessions WHERE ends_at <= ${now}`);
    await tx.execute(sql`INSERT INTO sessions (hash, ends_at) VALUES (${hash}, ${endsAt})`);
  });
}

export async function hasSession(db: Reader, hash: string, now: number): Promise<boolean> {
  return (
    (await db.query(sql`SELECT hash FROM sessions WHERE hash = ${hash} AND ends_at > ${now}`)).length > 0
  );
}

export async function deleteSession(db: Database, hash: string): Promise<void> {
  await db.write((tx) => tx.execute(sql`DELETE FROM sessions WHERE hash = ${hash}`));
}
