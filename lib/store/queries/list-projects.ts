import { group, sum } from "d3-array";
import type { Project } from "../../api/projects";
import { formatTime } from "../../core/time";
import type { Reader } from "../db/database";
import { total } from "../db/rows";
import { dropsOfProjects } from "./dropped-events";

/** The projects that have calls, with their extents, the one that last had data first. */
export async function listProjects(db: Reader): Promise<Project[]> {
  const rows = await db
    .selectFrom("projects as p")
    .innerJoin("tools as t", "t.project", "p.name")
    .select((eb) => [
      "p.name",
      "p.receivedAt",
      total(eb.ref("t.calls")).as("calls"),
      eb.fn.min("t.firstAt").as("firstAt"),
      eb.fn.max("t.lastAt").as("lastAt"),
    ])
    .where("p.receivedAt", ">", 0)
    .groupBy(["p.name", "p.receivedAt"])
    .orderBy("p.receivedAt", "desc")
    .orderBy("p.name")
    .execute();
  const reprocessing = await db
    .selectFrom("jobs")
    .select("project")
    .distinct()
    .where("kind", "=", "reprocess")
    .execute();
  const dropsOf = group(await dropsOfProjects(db), ({ project }) => project);
  return rows.map(({ name, calls, firstAt, lastAt, receivedAt }) => {
    const drops = dropsOf.get(name) ?? [];
    return {
      name,
      calls,
      firstAt: formatTime(firstAt),
      lastAt: formatTime(lastAt),
      receivedAt: formatTime(receivedAt),
      dropped: sum(drops, ({ events }) => events),
      droppedBy: Object.fromEntries(drops.map(({ reason, events }) => [reason, events])),
      lastDroppedAt: drops[0] && formatTime(drops[0].lastAt),
      isRebuilding: reprocessing.some(({ project }) => project === name),
    };
  });
}
