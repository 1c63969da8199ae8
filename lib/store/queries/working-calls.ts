import sql, { raw } from "sql-template-tag";
import type { CallRow } from "../call-row";
import { all, within } from "../db/clauses";
import type { Reader } from "../db/database";

/** Bounds the search in a tool that seldom works. */
const SCANNED = 5_000;

export interface WorkingRequest {
  most: number;
  from?: number;
  to?: number;
  oldestFirst?: boolean;
}

/** A tool's calls that worked and whose inputs were recorded, newest first. */
export async function workingCalls(
  db: Reader,
  project: string,
  tool: string,
  { most, oldestFirst, ...range }: WorkingRequest,
): Promise<CallRow[]> {
  const order = raw(oldestFirst ? "at, seq" : "at DESC, seq DESC");
  const ofTool = all(sql`project = ${project} AND tool = ${tool}`, within("at", range));
  const [edge] = await db.query<{ at: number }>(
    sql`SELECT at FROM calls WHERE ${ofTool} ORDER BY ${order} LIMIT 1 OFFSET ${SCANNED}`,
  );
  const scanned = { ...range, ...(edge && (oldestFirst ? { to: edge.at + 1 } : { from: edge.at })) };
  return db.query<CallRow>(sql`
    SELECT * FROM calls
    WHERE project = ${project} AND tool = ${tool} AND ${within("at", scanned)}
      AND NOT is_error AND sender_class IS NULL AND input IS NOT NULL
    ORDER BY ${order}, id LIMIT ${most}`);
}
