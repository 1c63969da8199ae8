import sql from "sql-template-tag";
import { ApiError } from "../../api/errors";
import type { Retention, RetentionPeriods, RetentionRequest } from "../../api/retention";
import { DAY } from "../../core/durations";
import { formatTime } from "../../core/time";
import type { Database, Reader } from "../db/database";
import { bucketOf } from "../time-buckets";

/** From what time on each kind of data is kept. A horizon only moves forward, since what is behind it is gone. */
interface Horizons {
  successInputsFrom: number;
  callsFrom: number;
  rollupsFrom: number;
}

export interface Policy extends RetentionPeriods, Horizons {
  project: string;
  /** Successes before this time have had their inputs dropped. */
  inputsCursor: number;
  isErasing: boolean;
}

const KEEP_ALL = {
  successInputDays: null,
  callDays: null,
  rollupDays: null,
  successInputsFrom: 0,
  callsFrom: 0,
  rollupsFrom: 0,
  inputsCursor: 0,
  isErasing: false,
};

export async function policyOf(db: Reader, project: string): Promise<Policy> {
  const [row] = await db.query<Policy>(sql`SELECT * FROM retention WHERE project = ${project}`);
  return row ?? { project, ...KEEP_ALL };
}

export function allPolicies(db: Reader): Promise<Policy[]> {
  return db.query<Policy>(sql`SELECT * FROM retention ORDER BY project`);
}

export async function getRetention(db: Reader, project: string): Promise<Retention> {
  const { successInputDays, callDays, rollupDays, callsFrom } = await policyOf(db, project);
  return { successInputDays, callDays, rollupDays, horizon: callsFrom > 0 ? formatTime(callsFrom) : null };
}

export async function setRetention(db: Database, request: RetentionRequest, now: number): Promise<Retention> {
  const { project, successInputDays, callDays, rollupDays, ifPeriods } = request;
  await db.write(async (tx) => {
    const before = await policyOf(tx, project);
    if (
      Object.entries(ifPeriods ?? {}).some(([name, days]) => before[name as keyof RetentionPeriods] !== days)
    )
      throw new ApiError(
        409,
        "These periods were changed elsewhere in the meantime, so your change was not saved.",
      );
    await tx.execute(sql`
      INSERT INTO retention (project, success_input_days, call_days, rollup_days)
      VALUES (${project}, ${successInputDays}, ${callDays}, ${rollupDays})
      ON CONFLICT (project) DO UPDATE SET success_input_days = excluded.success_input_days,
        call_days = excluded.call_days, rollup_days = excluded.rollup_days`);
  });
  await advanceHorizons(db, await policyOf(db, project), now);
  return getRetention(db, project);
}

/** Moves the horizons to where the periods put them. They are committed before anything behind them is deleted. */
export async function advanceHorizons(db: Database, policy: Policy, now: number): Promise<Policy> {
  const { project, successInputsFrom, callsFrom, rollupsFrom } = policy;
  // Whole days, so that no rollup lies on both sides.
  const moved = (horizon: number, days: number | null) =>
    days === null ? horizon : Math.max(horizon, bucketOf(now - days * DAY, DAY));
  const next: Horizons = {
    successInputsFrom: moved(successInputsFrom, policy.successInputDays),
    callsFrom: moved(callsFrom, policy.callDays),
    rollupsFrom: moved(rollupsFrom, policy.rollupDays),
  };
  if (Object.entries(next).every(([name, time]) => policy[name as keyof Horizons] === time)) return policy;
  await db.write((tx) =>
    tx.execute(sql`
      UPDATE retention
      SET success_inputs_from = ${next.successInputsFrom}, calls_from = ${next.callsFrom}, rollups_from = ${next.rollupsFrom}
      WHERE project = ${project} AND success_inputs_from = ${successInputsFrom}
        AND calls_from = ${callsFrom} AND rollups_from = ${rollupsFrom}`),
  );
  return policyOf(db, project);
}
