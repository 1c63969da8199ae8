import sql, { raw } from "sql-template-tag";
import { FACT_COLUMNS, type CallFacts } from "../call-row";
import { oneOf } from "../db/clauses";
import type { Database } from "../db/database";
import { snakeCase } from "../db/table";
import { requestWipe } from "../db/wipe";
import { lockConversations } from "../derive/conversations";
import { dropEmptyProblems, updateProblems } from "../derive/problems";
import { problemsOf, type VerdictRow } from "../derive/verdict";
import { BATCH } from "./delete-some";
import type { Policy } from "./policy";

const FACTS = raw(Object.keys(FACT_COLUMNS).map(snakeCase).join(", "));

/** Deletes the oldest calls behind the horizon, and all that derives from them but the rollups. Tells whether there were any. */
export async function expireCalls(db: Database, { project, callsFrom }: Policy): Promise<boolean> {
  const isOld = sql`project = ${project} AND at < ${callsFrom}`;
  const oldest = await db.query<Pick<CallFacts, "id" | "conversation">>(
    sql`SELECT id, conversation FROM calls WHERE ${isOld} ORDER BY at, seq LIMIT ${BATCH}`,
  );
  if (oldest.length === 0) return false;
  const conversations = [...new Set(oldest.map(({ conversation }) => conversation))];

  await db.write(async (tx) => {
    await lockConversations(
      tx,
      project,
      conversations.map((id) => ({ id, events: 0, failedEvents: 0 })),
    );
    // A later report may have corrected a call since it was read.
    const calls = await tx.query<CallFacts & { traceId: string | null }>(sql`
      DELETE FROM calls WHERE project = ${project} AND ${oneOf(
        "id",
        oldest.map(({ id }) => id),
      )} AND at + 0 < ${callsFrom}
      RETURNING ${FACTS}, trace_id`);
    const byId = new Map(calls.map((call) => [call.id, call]));
    const isExpired = sql`project = ${project} AND ${oneOf("id", [...byId.keys()])}`;
    const verdicts = await tx.query<VerdictRow>(sql`DELETE FROM verdicts WHERE ${isExpired} RETURNING *`);
    await tx.execute(sql`DELETE FROM runs WHERE ${isExpired}`);
    const traces = [...new Set(calls.flatMap(({ traceId }) => traceId ?? []))];
    await tx.execute(sql`DELETE FROM spans WHERE ${isOld} AND ${oneOf("trace_id", traces)}`);
    const changes = verdicts.map((before) => ({ call: byId.get(before.id)!, before, after: undefined }));
    await updateProblems(tx, project, changes, [], () => true);
    await dropEmptyProblems(tx, project, [...new Set(verdicts.flatMap(problemsOf))]);
    await tx.execute(sql`
      DELETE FROM conversations WHERE project = ${project} AND ${oneOf("id", conversations)}
        AND NOT EXISTS (SELECT 1 FROM calls c WHERE c.project = ${project} AND c.conversation = conversations.id)`);
    await requestWipe(tx);
  });
  return true;
}
