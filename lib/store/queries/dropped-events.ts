import sql from "sql-template-tag";
import type { Scope } from "../../api/filters";
import { total, within } from "../db/clauses";
import type { Reader } from "../db/database";

/** The events that recorders reported lost in the range, by reason. */
export function droppedEvents(db: Reader, scope: Scope): Promise<{ reason: string; events: number }[]> {
  return db.query(sql`
    SELECT reason, ${total("events")} AS events FROM drops
    WHERE project = ${scope.project} AND ${within("reported_at", scope)} GROUP BY reason ORDER BY reason LIMIT 20`);
}

export type ProjectDrops = { project: string; reason: string; events: number; lastAt: number };

/** The same for every project and all time, the latest to be reported first. */
export function dropsOfProjects(db: Reader): Promise<ProjectDrops[]> {
  return db.query(sql`
    SELECT project, reason, ${total("events")} AS events, max(reported_at) AS last_at FROM drops
    GROUP BY project, reason ORDER BY last_at DESC, reason`);
}
