import sql from "sql-template-tag";
import type { CallRow } from "./call-row";
import { rowsOf } from "./db/bulk";
import type { Reader } from "./db/database";

/** The stored calls that have these ids, by id. */
export async function loadCalls(
  db: Reader,
  project: string,
  ids: Iterable<string>,
): Promise<Map<string, CallRow>> {
  const keys = [...new Set(ids)].map((id) => ({ id }));
  if (keys.length === 0) return new Map();
  const rows = await db.query<CallRow>(sql`
    SELECT c.* FROM ${rowsOf(db.engine, { id: "TEXT" }, keys)} k CROSS JOIN calls c
    WHERE c.project = ${project} AND c.id = k.id`);
  return new Map(rows.map((row) => [row.id, row]));
}
