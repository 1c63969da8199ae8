import { uniqBy } from "es-toolkit";
import sql from "sql-template-tag";
import type { Reader, Transaction } from "../db/database";
import type { Change } from "./verdict";

const MAX_MOVES = 10;

/**
 * Has what a user did to an error group follow its failures into the group that they are now put in, and tells whether a
 * correction did. Call it before the changes are stored.
 */
export async function followGroups(
  tx: Transaction,
  project: string,
  tool: string,
  changes: Change[],
): Promise<boolean> {
  const moves = changes.flatMap(({ before, after }) =>
    before?.groupId && after?.groupId && before.groupId !== after.groupId
      ? { id: before.groupId, movedTo: after.groupId }
      : [],
  );
  let corrections = 0;
  for (const { id, movedTo } of uniqBy(moves, (move) => move.id + move.movedTo)) {
    await tx.execute(sql`
      INSERT INTO moved_groups (project, id, moved_to) VALUES (${project}, ${id}, ${movedTo})
      ON CONFLICT (project, id) DO UPDATE SET moved_to = excluded.moved_to`);
    const failuresOf = (problem: string) =>
      sql`(SELECT count(*) FROM problem_calls WHERE project = ${project} AND problem = ${problem})`;
    // A few failures that join a larger group must not mute it.
    const isLarger = sql`${failuresOf(id)} > ${failuresOf(movedTo)}`;
    await tx.execute(sql`
      INSERT INTO triage (project, problem, state, changed_at)
      SELECT project, CAST(${movedTo} AS TEXT), state, changed_at FROM triage
      WHERE project = ${project} AND problem = ${id} AND ${isLarger}
      ON CONFLICT (project, problem) DO NOTHING`);
    corrections += await tx.execute(sql`
      INSERT INTO corrections (project, tool, group_id, class)
      SELECT project, tool, CAST(${movedTo} AS TEXT), class FROM corrections
      WHERE project = ${project} AND tool = ${tool} AND group_id = ${id} AND ${isLarger}
      ON CONFLICT (project, tool, group_id) DO NOTHING`);
  }
  return corrections > 0;
}

/** The group itself while it has failures, else the one that they moved to. */
export async function currentGroupId(db: Reader, project: string, linked: string): Promise<string> {
  let id = linked;
  for (let moves = 0; moves < MAX_MOVES; moves++) {
    const [move] = await db.query<{ movedTo: string }>(sql`
      SELECT moved_to FROM moved_groups WHERE project = ${project} AND id = ${id}
        AND NOT EXISTS (SELECT 1 FROM problem_calls WHERE project = ${project} AND problem = ${id})`);
    if (!move) break;
    id = move.movedTo;
  }
  return id;
}
