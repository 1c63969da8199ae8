import sql, { raw } from "sql-template-tag";
import { FACT_COLUMNS, type CallFacts } from "../call-row";
import { oneOf } from "../db/clauses";
import type { Database, Transaction } from "../db/database";
import { snakeCase } from "../db/table";
import { requestWipe } from "../db/wipe";
import { lockConversations } from "../derive/conversations";
import { updateProblems } from "../derive/problems";
import { NO_VERDICT, problemsOf, type VerdictRow } from "../derive/verdict";
import { ALL_TIME } from "../time-buckets";
import { BATCH } from "./delete-some";
import type { Policy } from "./policy";

const FACTS = raw(Object.keys(FACT_COLUMNS).map(snakeCase).join(", "));

/** Deletes the oldest calls behind the horizon, and all that derives from them but the rollups. Tells whether there were any. */
export async function expireCalls(db: Database, { project, callsFrom }: Policy): Promise<boolean> {
  const calls = await db.query<CallFacts>(sql`
    SELECT ${FACTS} FROM calls WHERE project = ${project} AND at < ${callsFrom} ORDER BY at, seq LIMIT ${BATCH}`);
  if (calls.length === 0) return false;
  const byId = new Map(calls.map((call) => [call.id, call]));
  const conversations = [...new Set(calls.map(({ conversation }) => conversation))];
  const isExpired = sql`project = ${project} AND ${oneOf("id", [...byId.keys()])}`;

  await db.write(async (tx) => {
    await lockConversations(
      tx,
      project,
      conversations.map((id) => ({ id, events: 0, failedEvents: 0 })),
    );
    const verdicts = await tx.query<VerdictRow>(sql`DELETE FROM verdicts WHERE ${isExpired} RETURNING *`);
    await tx.execute(sql`DELETE FROM runs WHERE ${isExpired}`);
    await tx.execute(sql`DELETE FROM calls WHERE ${isExpired}`);
    const changes = verdicts.map((before) => ({ call: byId.get(before.id)!, before, after: NO_VERDICT }));
    await updateProblems(tx, project, changes, [], () => true);
    await dropEmptyProblems(tx, project, [...new Set(verdicts.flatMap(problemsOf))]);
    await tx.execute(sql`
      DELETE FROM conversations WHERE project = ${project} AND ${oneOf("id", conversations)}
        AND NOT EXISTS (SELECT 1 FROM calls c WHERE c.project = ${project} AND c.conversation = conversations.id)`);
    await requestWipe(tx);
  });
  return true;
}

/** A group's template is a piece of a message, and goes with the last of them. */
async function dropEmptyProblems(tx: Transaction, project: string, ids: string[]): Promise<void> {
  const isTouched = sql`project = ${project} AND ${oneOf("id", ids)}`;
  // Waits for a batch that is adding a failure to one of them, so that the next statement sees it.
  await tx.execute(sql`UPDATE problems SET kind = kind WHERE ${isTouched}`);
  await tx.execute(sql`
    DELETE FROM problems WHERE ${isTouched}
      AND NOT EXISTS (SELECT 1 FROM problem_calls pc WHERE pc.project = ${project} AND pc.problem = problems.id)`);
  await tx.execute(
    sql`DELETE FROM problem_rollups WHERE project = ${project} AND width = ${ALL_TIME} AND failures = 0`,
  );
}
