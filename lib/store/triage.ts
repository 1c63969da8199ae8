import sql from "sql-template-tag";
import { ApiError } from "../api/errors";
import type { TriageState } from "../api/problems";
import type { FailureClass } from "../core/classes";
import { LIMITS } from "../core/limits";
import type { Database, Reader } from "./db/database";
import type { ProblemRow } from "./derive/judge";
import { rebuildSome, requestRebuild } from "./derive/rebuild";

type ProblemRef = Pick<ProblemRow, "id" | "kind"> & { project: string };

/** Resolves, mutes or opens a group or a finding. A resolved one reopens with a failure later than `now`. */
export async function setTriage(
  db: Database,
  ref: ProblemRef,
  state: TriageState,
  now: number,
): Promise<void> {
  const { project, id } = ref;
  await toolOf(db, ref);
  // A sender's clock may be a little ahead, and a failure that is already stored is no recurrence.
  const [latest] = await db.query<{ at: number | null }>(
    sql`SELECT max(at) AS at FROM problem_calls WHERE project = ${project} AND problem = ${id} AND at <= ${now + LIMITS.clockSkewMs}`,
  );
  const changedAt = Math.max(now, latest?.at ?? 0);
  await db.write((tx) =>
    tx.execute(sql`
      INSERT INTO triage (project, problem, state, changed_at) VALUES (${project}, ${id}, ${state}, ${changedAt})
      ON CONFLICT (project, problem) DO UPDATE SET state = excluded.state, changed_at = excluded.changed_at`),
  );
}

/** Gives a group's past and future failures a class. Null takes the correction back. */
export async function correctClass(
  db: Database,
  project: string,
  id: string,
  failureClass: FailureClass | null,
): Promise<void> {
  const tool = await toolOf(db, { project, id, kind: "group" });
  await db.write(async (tx) => {
    await tx.execute(
      failureClass === null
        ? sql`DELETE FROM corrections WHERE project = ${project} AND tool = ${tool} AND group_id = ${id}`
        : sql`INSERT INTO corrections (project, tool, group_id, class) VALUES (${project}, ${tool}, ${id}, ${failureClass})
            ON CONFLICT (project, tool, group_id) DO UPDATE SET class = excluded.class`,
    );
    await requestRebuild(tx, sql`project = ${project} AND name = ${tool}`);
  });
  await rebuildSome(db, project);
}

async function toolOf(db: Reader, { project, id, kind }: ProblemRef): Promise<string> {
  const [row] = await db.query<{ tool: string }>(
    sql`SELECT tool FROM problems WHERE project = ${project} AND id = ${id} AND kind = ${kind}`,
  );
  if (!row) throw new ApiError(404, `This project has no ${kind} with that id.`);
  return row.tool;
}
