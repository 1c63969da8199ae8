import sql, { type Sql } from "sql-template-tag";
import type { JudgedCall } from "../../api/calls";
import { toEvent, type CallRow } from "../call-row";
import { rowsOf } from "../db/bulk";
import type { Reader } from "../db/database";
import { violationsOf, type Verdict } from "../derive/verdict";

export type JudgedRow = CallRow &
  Pick<Verdict, "class" | "violations" | "groupId" | "runId" | "nextId"> & { isRetry: boolean | null };

/** For a query that calls the calls `c` and their verdicts `v`. */
export const JUDGED_COLUMNS: Sql = sql`c.*, v.class, v.violations, v.group_id, v.run_id, v.next_id, v.is_retry`;
export const WITH_VERDICT: Sql = sql`LEFT JOIN verdicts v ON v.project = c.project AND v.id = c.id`;

export function toJudged(row: JudgedRow): JudgedCall {
  return { call: toEvent(row, row.class), violations: violationsOf(row), isRetry: row.isRetry ?? false };
}

/** The calls with these ids that exist, in the order of the ids. */
export async function callsById(db: Reader, project: string, ids: string[]): Promise<JudgedRow[]> {
  if (ids.length === 0) return [];
  const rows = await db.query<JudgedRow>(sql`
    SELECT ${JUDGED_COLUMNS} FROM ${rowsOf(
      db.engine,
      { id: "TEXT" },
      [...new Set(ids)].map((id) => ({ id })),
    )} k
    CROSS JOIN calls c ${WITH_VERDICT} WHERE c.project = ${project} AND c.id = k.id`);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}
