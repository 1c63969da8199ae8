import sql, { type Sql } from "sql-template-tag";
import { isSameRow, type CallRow } from "../call-row";
import { all } from "../db/clauses";
import type { Database, Transaction } from "../db/database";
import { loadCalls } from "../load-calls";
import { policyOf } from "../retention/policy";
import { lockConversations } from "./conversations";
import { followGroups } from "./follow-groups";
import { RULES_VERSION } from "./judge";
import { judgeFailures } from "./judge-failures";
import { updateRollups } from "./rollups";
import { storeDerived } from "./store-derived";
import { derive, loadSurroundings } from "./update";

const STEP_FAILURES = 300;
/** A cursor is the `[at, seq, id]` of the last failure done. */
const cursorBefore = (at: number): string => JSON.stringify([at - 1, 0, ""]);

/** Has the matching tools' failures judged again, from the time `since`. The work is done by `rebuildStep`. */
export async function requestRebuild(tx: Transaction, toolsWhere: Sql, since = 0): Promise<void> {
  await tx.execute(sql`
    UPDATE tools SET revision = revision + 1, rules_version = ${RULES_VERSION},
      rebuild_cursor = CASE WHEN rebuild_cursor IS NULL THEN ${cursorBefore(since)} ELSE ${cursorBefore(0)} END
    WHERE ${toolsWhere}`);
}

export async function rebuildOutdated(db: Database): Promise<void> {
  await db.write((tx) => requestRebuild(tx, sql`rules_version < ${RULES_VERSION}`));
}

/** Does one short step of a pending rebuild, and tells whether there was one. Any server may run it. */
export async function rebuildStep(db: Database, onlyProject?: string): Promise<boolean> {
  const [job] = await db.query<{
    project: string;
    name: string;
    revision: number;
    rebuildCursor: string;
  }>(sql`
    SELECT project, name, revision, rebuild_cursor FROM tools
    WHERE ${all(sql`rebuild_cursor IS NOT NULL`, onlyProject !== undefined && sql`project = ${onlyProject}`)}
    ORDER BY calls LIMIT 1`);
  if (!job) return false;

  const { project, name } = job;
  const [at, seq, id] = JSON.parse(job.rebuildCursor) as [number, number, string];
  const failures = await db.query<CallRow>(sql`
    SELECT c.* FROM verdicts v CROSS JOIN calls c
    WHERE v.project = ${project} AND v.tool = ${name} AND v.class IS NOT NULL
      AND (v.at, v.seq) >= (${at}, ${seq}) AND (v.at, v.seq, v.id) > (${at}, ${seq}, ${id})
      AND c.project = v.project AND c.id = v.id
    ORDER BY v.at, v.seq, v.id LIMIT ${STEP_FAILURES}`);
  const { judged } = await judgeFailures(db, project, failures);
  const last = failures.length === STEP_FAILURES ? failures.at(-1) : undefined;

  await db.write(async (tx) => {
    const ids = [...new Set(failures.map((call) => call.conversation))];
    const conversations = await lockConversations(
      tx,
      project,
      ids.map((id) => ({ id, events: 0, failedEvents: 0 })),
    );
    const advanced = await tx.execute(sql`
      UPDATE tools SET rebuild_cursor = ${last ? JSON.stringify([last.at, last.seq, last.id]) : null}
      WHERE project = ${project} AND name = ${name}
        AND revision = ${job.revision} AND rebuild_cursor = ${job.rebuildCursor}`);
    // Otherwise another server has done this step, or the rebuild has been asked for anew.
    if (advanced === 0) return;
    // Since they were read, retention may have deleted calls, and later reports may have replaced them.
    const { callsFrom } = await policyOf(tx, project);
    const current = await loadCalls(
      tx,
      project,
      failures.map((call) => call.id),
    );
    const calls = failures.filter((call) => call.at >= callsFrom && isSameRow(call, current.get(call.id)));
    const surroundings = await loadSurroundings(tx, project, { calls, areNew: false, conversations });
    const derived = derive(surroundings, judged);
    if (await followGroups(tx, project, name, derived.changes))
      await requestRebuild(tx, sql`project = ${project} AND name = ${name}`);
    await Promise.all([
      storeDerived(tx, project, derived),
      updateRollups(tx, project, derived.changes, callsFrom),
    ]);
  });
  return true;
}

/** Works on a project's pending rebuilds for a few steps, so that small ones show at once. */
export async function rebuildSome(db: Database, project: string, steps = 10): Promise<void> {
  for (let step = 0; step < steps && (await rebuildStep(db, project)); step++);
}
