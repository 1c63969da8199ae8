import sql from "sql-template-tag";
import { total } from "../db/clauses";
import type { Reader } from "../db/database";

/** A stamp that changes when anything that a project's pages show does. */
export async function pulseOf(db: Reader, project: string): Promise<string> {
  const rows = await db.query<{ part: string; value: number }>(sql`
    SELECT 'calls' AS part, ${total("calls")} AS value FROM tools WHERE project = ${project}
    UNION ALL SELECT 'received', received_at FROM projects WHERE name = ${project}
    UNION ALL SELECT 'rebuilds', count(rebuild_cursor) FROM tools WHERE project = ${project}
    UNION ALL SELECT state, count(*) FROM alerts WHERE project = ${project} GROUP BY state
    UNION ALL SELECT state, ${total("attempts")} FROM alert_deliveries WHERE project = ${project} GROUP BY state
    ORDER BY part`);
  return rows.map(({ part, value }) => `${part} ${value}`).join(", ");
}
