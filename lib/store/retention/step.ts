import sql from "sql-template-tag";
import { oneOf } from "../db/clauses";
import type { Database } from "../db/database";
import { requestWipe } from "../db/wipe";
import { BATCH, deleteSome } from "./delete-some";
import { eraseSome } from "./erase";
import { expireCalls } from "./expire-calls";
import { bucketsBefore, expireRollups } from "./expire-rollups";
import { advanceHorizons, allPolicies, type Policy } from "./policy";

/** Does one batch of what each project's retention or erasure asks for, and tells whether there was any. Any server may run it. */
export async function retentionStep(db: Database, now: number): Promise<boolean> {
  let hasWorked = false;
  for (const policy of await allPolicies(db)) {
    const step = policy.isErasing
      ? eraseSome(db, policy.project)
      : expire(db, await advanceHorizons(db, policy, now));
    if (await step) hasWorked = true;
  }
  return hasWorked;
}

async function expire(db: Database, policy: Policy): Promise<boolean> {
  const { project, callsFrom, rollupsFrom } = policy;
  return (
    (await dropSuccessInputs(db, policy)) ||
    (await expireCalls(db, policy)) ||
    (await deleteSome(db, "problem_rollups", project, bucketsBefore(callsFrom))) ||
    // These two quote error messages.
    (await deleteSome(db, "alerts", project, sql`state = 'resolved' AND resolved_at < ${callsFrom}`)) ||
    (await deleteSome(
      db,
      "alert_deliveries",
      project,
      sql`state <> 'waiting' AND created_at < ${callsFrom}`,
    )) ||
    (await expireRollups(db, project, rollupsFrom)) ||
    (await deleteSome(db, "tools", project, sql`last_at < ${rollupsFrom}`)) ||
    (await shortenExtents(db, policy))
  );
}

async function dropSuccessInputs(db: Database, policy: Policy): Promise<boolean> {
  const { project, successInputsFrom } = policy;
  const from = Math.max(policy.inputsCursor, policy.callsFrom);
  if (from >= successInputsFrom) return false;
  const calls = await db.query<{ id: string; at: number }>(sql`
    SELECT id, at FROM calls
    WHERE project = ${project} AND at >= ${from} AND at < ${successInputsFrom}
      AND NOT is_error AND sender_class IS NULL AND input IS NOT NULL
    ORDER BY at, seq LIMIT ${BATCH}`);
  const cursor = calls[BATCH - 1]?.at ?? successInputsFrom;
  await db.write(async (tx) => {
    await tx.execute(sql`
      UPDATE calls SET input = NULL, altered = NULL WHERE project = ${project} AND ${oneOf(
        "id",
        calls.map(({ id }) => id),
      )}`);
    await tx.execute(sql`UPDATE retention SET inputs_cursor = ${cursor} WHERE project = ${project}`);
    if (calls.length > 0) await requestWipe(tx);
  });
  return true;
}

/** A chart of all time begins at a tool's `first_at`. */
async function shortenExtents(db: Database, { project, rollupsFrom }: Policy): Promise<boolean> {
  const isEarlier = sql`project = ${project} AND first_at < ${rollupsFrom}`;
  if ((await db.query(sql`SELECT name FROM tools WHERE ${isEarlier} LIMIT 1`)).length === 0) return false;
  await db.write((tx) => tx.execute(sql`UPDATE tools SET first_at = ${rollupsFrom} WHERE ${isEarlier}`));
  return true;
}
