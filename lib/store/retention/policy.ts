// A project's retention. It is read and changed under the project's lock, and so through Kysely.
import type { Selectable } from "kysely";
import { ApiError } from "../../api/errors";
import type { Retention, RetentionPeriods, RetentionRequest } from "../../api/retention";
import { DAY } from "../../core/durations";
import { formatTime } from "../../core/time";
import type { Reader, Tables, Transaction } from "../db/database";
import { raiseRevision, setReceivedAt } from "../projects";
import { bucketOf } from "../time-buckets";

/** The `…From` columns are horizons: from what time on each kind of data is kept. They only move forward. */
export type Policy = Selectable<Tables["retention"]>;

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
  return (
    (await db.selectFrom("retention").selectAll().where("project", "=", project).executeTakeFirst()) ?? {
      project,
      ...KEEP_ALL,
    }
  );
}

export async function getRetention(db: Reader, project: string): Promise<Retention> {
  const { successInputDays, callDays, rollupDays, callsFrom } = await policyOf(db, project);
  return { successInputDays, callDays, rollupDays, horizon: callsFrom > 0 ? formatTime(callsFrom) : null };
}

export async function setPeriods(
  tx: Transaction,
  { project, successInputDays, callDays, rollupDays, ifPeriods }: RetentionRequest,
): Promise<void> {
  const before = await policyOf(tx, project);
  if (Object.entries(ifPeriods ?? {}).some(([name, days]) => before[name as keyof RetentionPeriods] !== days))
    throw new ApiError(
      409,
      "These periods were changed elsewhere in the meantime, so your change was not saved.",
    );
  await changePolicy(tx, project, { successInputDays, callDays, rollupDays });
}

/** Moves the horizons to where the periods put them. */
export async function advanceHorizons(tx: Transaction, project: string, now: number): Promise<Policy> {
  const policy = await policyOf(tx, project);
  // Whole days, so that no rollup lies on both sides.
  const moved = (horizon: number, days: number | null) =>
    days === null ? horizon : Math.max(horizon, bucketOf(now - days * DAY, DAY));
  const horizons = {
    successInputsFrom: moved(policy.successInputsFrom, policy.successInputDays),
    callsFrom: moved(policy.callsFrom, policy.callDays),
    rollupsFrom: moved(policy.rollupsFrom, policy.rollupDays),
  };
  if (Object.entries(horizons).some(([name, time]) => policy[name as keyof typeof horizons] !== time))
    await changePolicy(tx, project, horizons);
  return { ...policy, ...horizons };
}

/** From now on the project is not listed, and takes no batch. */
export async function markErasing(tx: Transaction, project: string): Promise<void> {
  await changePolicy(tx, project, { isErasing: true });
  await setReceivedAt(tx, project, 0);
}

async function changePolicy(tx: Transaction, project: string, change: Partial<Policy>): Promise<void> {
  await tx
    .insertInto("retention")
    .values({ project, ...change })
    .onConflict((conflict) => conflict.column("project").doUpdateSet(change))
    .execute();
  await raiseRevision(tx, project);
}
