import sql, { raw, type Sql } from "sql-template-tag";
import { all } from "../db/clauses";
import type { Database, Transaction } from "../db/database";
import { requestWipe } from "../db/wipe";

/** The rows that one transaction of retention touches, so that ingest never waits long for it. */
export const BATCH = 500;

/** Each table that holds a project's data, with the rest of its key. Those that let work go on come first. */
export const PROJECT_TABLES = {
  api_keys: "hash",
  tools: "name",
  alert_rules: "id",
  alert_destinations: "id",
  alert_silences: "id",
  alerts: "id",
  alert_deliveries: "id",
  alert_rounds: "project",
  rollups: "tool, width, bucket, variant",
  problems: "id",
  problem_rollups: "width, bucket, problem",
  problem_conversations: "conversation, problem",
  problem_calls: "id, problem",
  runs: "id",
  verdicts: "id",
  calls: "id",
  spans: "trace_id, ends_at, id",
  conversations: "id",
  tool_versions: "tool, version",
  triage: "problem",
  corrections: "tool, group_id",
  moved_groups: "id",
  cleanups: "project",
  drops: "sender, reason",
} as const;
export type ProjectTable = keyof typeof PROJECT_TABLES;

/** Deletes one batch of a project's matching rows, and tells whether there were any. `follow` shares the transaction. */
export async function deleteSome<Row>(
  db: Database,
  table: ProjectTable,
  project: string,
  condition?: Sql,
  follow?: (tx: Transaction, deleted: Row[]) => Promise<void>,
): Promise<boolean> {
  const key = raw(PROJECT_TABLES[table]);
  const matching = sql`SELECT ${key} FROM ${raw(table)} WHERE ${all(sql`project = ${project}`, condition)}`;
  // A read first, so that having nothing to do takes no write lock.
  if ((await db.query(sql`${matching} LIMIT 1`)).length === 0) return false;
  const deletion = sql`DELETE FROM ${raw(table)} WHERE project = ${project} AND (${key}) IN (${matching} LIMIT ${BATCH})`;
  await db.write(async (tx) => {
    if (follow) await follow(tx, await tx.query<Row>(sql`${deletion} RETURNING *`));
    else await tx.execute(deletion);
    await requestWipe(tx);
  });
  return true;
}
