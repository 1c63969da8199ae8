import { group, sum } from "d3-array";
import sql from "sql-template-tag";
import type { Project } from "../../api/projects";
import { formatTime } from "../../core/time";
import { total } from "../db/clauses";
import type { Reader } from "../db/database";
import { dropsOfProjects, type ProjectDrops } from "./dropped-events";

/** Projects with their extents, the one that last had data first. */
export async function listProjects(db: Reader): Promise<Project[]> {
  const rows = await db.query<
    { name: string } & Record<"calls" | "firstAt" | "lastAt" | "receivedAt" | "rebuilds", number>
  >(sql`
    SELECT p.name, p.received_at, ${total("t.calls")} AS calls, min(t.first_at) AS first_at, max(t.last_at) AS last_at,
      count(t.rebuild_cursor) AS rebuilds
    FROM projects p JOIN tools t ON t.project = p.name
    GROUP BY p.name, p.received_at ORDER BY p.received_at DESC, p.name`);
  const drops = group(await dropsOfProjects(db), ({ project }) => project);
  return rows.map(({ name, calls, firstAt, lastAt, receivedAt, rebuilds }) => ({
    name,
    calls,
    firstAt: formatTime(firstAt),
    lastAt: formatTime(lastAt),
    receivedAt: formatTime(receivedAt),
    ...droppedOf(drops.get(name) ?? []),
    isRebuilding: rebuilds > 0,
  }));
}

function droppedOf(drops: ProjectDrops[]): Pick<Project, "dropped" | "droppedBy" | "lastDroppedAt"> {
  return {
    dropped: sum(drops, ({ events }) => events),
    droppedBy: Object.fromEntries(drops.map(({ reason, events }) => [reason, events])),
    lastDroppedAt: drops[0] && formatTime(drops[0].lastAt),
  };
}
