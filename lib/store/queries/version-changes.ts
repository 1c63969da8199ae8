import sql from "sql-template-tag";
import type { Scope } from "../../api/filters";
import type { VersionChange } from "../../api/schemas";
import { formatTime } from "../../core/time";
import { all, equals, within } from "../db/clauses";
import type { Reader } from "../db/database";

const MAX_CHANGES = 100;

/** The changes of definition within the range, oldest first: of one tool, or of all. */
export async function versionChanges(db: Reader, scope: Scope, tool = scope.tool): Promise<VersionChange[]> {
  const rows = await db.query<{ tool: string; version: string; firstAt: number }>(sql`
    SELECT v.tool, v.version, v.first_at FROM tool_versions v
    WHERE ${all(sql`v.project = ${scope.project}`, equals("v.tool", tool), within("v.first_at", scope))}
      AND EXISTS (SELECT 1 FROM tool_versions e WHERE e.project = v.project AND e.tool = v.tool AND e.first_at < v.first_at)
    ORDER BY v.first_at DESC, v.tool LIMIT ${MAX_CHANGES}`);
  return rows.reverse().map(({ firstAt, ...change }) => ({ ...change, at: formatTime(firstAt) }));
}
