import type { ClassifiedCall } from "../../api/calls";
import { violationsOf } from "../../core/classification";
import { toEvent } from "../call-row";
import type { Reader } from "../db/database";
import { keysOf } from "../db/rows";

/** A call with its classification. */
export type ClassifiedRow = Awaited<ReturnType<typeof callsById>>[number];

export function toClassified(row: ClassifiedRow): ClassifiedCall {
  return { call: toEvent(row, row.class), violations: violationsOf(row), isRetry: row.isRetry ?? false };
}

/** The calls with these ids that exist, in the order of the ids. */
export async function callsById(db: Reader, project: string, ids: string[]) {
  const keys = keysOf(db, ids);
  if (!keys) return [];
  const rows = await db
    .selectFrom(keys.as("k"))
    .crossJoin("calls as c")
    .leftJoin("verdicts as v", (join) => join.onRef("v.project", "=", "c.project").onRef("v.id", "=", "c.id"))
    .selectAll("c")
    .select(["v.class", "v.violations", "v.groupId", "v.runId", "v.nextId", "v.isRetry"])
    .where("c.project", "=", project)
    .whereRef("c.id", "=", "k.id")
    .execute();
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}
