import sql, { empty } from "sql-template-tag";
import type { Scope } from "../../api/filters";
import { rowsOf } from "../db/bulk";
import { all, equals, within } from "../db/clauses";
import type { Reader } from "../db/database";
import { callsById, type JudgedRow } from "./judged-calls";
import { needsRawCalls } from "./problem-counts";

/** A failure, and the call that ended its run by working. */
export type Sample = JudgedRow & { retry?: JudgedRow };

export interface SampleSize {
  most: number;
  /** So that one stuck conversation does not fill the sample. */
  perConversation?: number;
}

const SCANNED = 300;

/** The latest failures of one group or finding, newest first. */
export async function problemSamples(
  db: Reader,
  scope: Scope,
  problem: string,
  { most, perConversation = most }: SampleSize,
): Promise<Sample[]> {
  const { project } = scope;
  const joinsCalls = needsRawCalls(scope);
  const latest = await db.query<{ id: string; conversation: string }>(sql`
    SELECT x.id, x.conversation FROM problem_calls x ${joinsCalls ? sql`CROSS JOIN calls c` : empty}
    WHERE ${all(
      sql`x.project = ${project} AND x.problem = ${problem}`,
      joinsCalls && sql`c.project = x.project AND c.id = x.id`,
      within("x.at", scope),
      equals("x.conversation", scope.conversation),
      equals("c.model", scope.model),
      equals("c.release", scope.release),
      equals("c.environment", scope.environment),
    )}
    ORDER BY x.at DESC, x.seq DESC, x.id DESC LIMIT ${perConversation < most ? SCANNED : most}`);
  const taken = new Map<string, number>();
  const spread = latest.filter(({ conversation }) => {
    const count = taken.get(conversation) ?? 0;
    taken.set(conversation, count + 1);
    return count < perConversation;
  });
  const ids = spread.slice(0, most).map(({ id }) => id);
  return withRetries(db, project, await callsById(db, project, ids));
}

async function withRetries(db: Reader, project: string, failures: JudgedRow[]): Promise<Sample[]> {
  const keys = [...new Set(failures.flatMap(({ runId }) => runId ?? []))].map((id) => ({ id }));
  if (keys.length === 0) return failures;
  const runs = await db.query<{ id: string; recoveryId: string }>(sql`
    SELECT r.id, r.recovery_id FROM ${rowsOf(db.engine, { id: "TEXT" }, keys)} k CROSS JOIN runs r
    WHERE r.project = ${project} AND r.id = k.id AND r.recovery_id IS NOT NULL`);
  const retries = await callsById(
    db,
    project,
    runs.map(({ recoveryId }) => recoveryId),
  );
  const byRun = new Map(
    runs.map(({ id, recoveryId }) => [id, retries.find((call) => call.id === recoveryId)]),
  );
  return failures.map((failure) => ({ ...failure, retry: byRun.get(failure.runId ?? "") }));
}
