import sql, { raw } from "sql-template-tag";
import { cleanDefinition } from "../core/clean-definition";
import { cleanEvent } from "../core/clean-event";
import type { ToolDefinition } from "../core/event";
import { defaultRedactor } from "../core/redact";
import { CALLS, isFailure, isSameRow, toEvent, toRow, type CallRow } from "./call-row";
import { oneOf } from "./db/clauses";
import type { Database, Transaction } from "./db/database";
import { requestWipe, wipeIfRequested } from "./db/wipe";
import { dropEmptyProblems } from "./derive/problems";
import { rebuildOutdated, rebuildStep, requestRebuild } from "./derive/rebuild";
import { deleteCalls } from "./ingest/store-reports";

const STEP_ROWS = 500;

/** Starts to apply new rules to what is stored, and works on that for at most about `waitMs`. */
export async function upgradeStoredData(db: Database, waitMs: number): Promise<void> {
  const deadline = performance.now() + waitMs;
  await rebuildOutdated(db);
  while (await cleanupStep(db)) if (performance.now() > deadline) return;
  await wipeIfRequested(db);
}

/**
 * Does one step of redacting, by today's rules, what was stored under older ones, and tells whether there was one.
 * A migration asks for it by adding projects to `cleanups`. Any server may run it.
 */
export async function cleanupStep(db: Database): Promise<boolean> {
  const [job] = await db.query<{ project: string; afterId: string | null }>(sql`
    SELECT project, after_id FROM cleanups c
    WHERE NOT EXISTS (SELECT 1 FROM retention r WHERE r.project = c.project AND r.is_erasing) ORDER BY project LIMIT 1`);
  if (!job) return false;
  const { project, afterId } = job;
  if (afterId !== null) await db.write((tx) => cleanCalls(tx, project, afterId));
  // A group's template is a piece of a message, and goes once its failures have been classified again.
  else if (!(await rebuildStep(db, project))) await db.write((tx) => cleanTheRest(tx, project));
  return true;
}

async function cleanCalls(tx: Transaction, project: string, afterId: string): Promise<void> {
  const calls = await tx.query<CallRow>(
    sql`SELECT * FROM calls WHERE project = ${project} AND id > ${afterId} ORDER BY id LIMIT ${STEP_ROWS}`,
  );
  const advanced = await tx.execute(sql`
    UPDATE cleanups SET after_id = ${calls[STEP_ROWS - 1]?.id ?? null} WHERE project = ${project} AND after_id = ${afterId}`);
  if (advanced === 0) return;

  const changed = calls
    .map((before) => ({ before, after: redacted(before) }))
    .filter(({ before, after }) => !isSameRow(before, after));
  await deleteCalls(
    tx,
    project,
    changed.map(({ before }) => before),
  );
  await tx.insertNew(
    CALLS,
    project,
    changed.map(({ after }) => after),
  );
  if (changed.length === 0) return;
  // Patterns quote the values of inputs.
  const tools = (rows: typeof changed) =>
    sql`project = ${project} AND ${oneOf("name", [...new Set(rows.map(({ after }) => after.tool))])}`;
  await tx.execute(sql`UPDATE tools SET patterns = NULL, studied_at = NULL WHERE ${tools(changed)}`);
  await requestRebuild(tx, tools(changed.filter(({ after }) => isFailure(after))));
}

function redacted(call: CallRow): CallRow {
  const { input, altered, message, detail, errorCode, requestId } = toRow(
    cleanEvent(toEvent(call, call.senderClass)),
  );
  return { ...call, input, altered, message, detail, errorCode, requestId };
}

async function cleanTheRest(tx: Transaction, project: string): Promise<void> {
  if ((await tx.execute(sql`DELETE FROM cleanups WHERE project = ${project}`)) === 0) return;
  const inJson = (json: string) =>
    JSON.stringify(JSON.parse(json), (_key, value: unknown) =>
      typeof value === "string" ? defaultRedactor.text(value) : value,
    );
  await rewrite(tx, project, "alerts", "details", inJson);
  await rewrite(tx, project, "alert_deliveries", "notice", inJson);
  await rewrite(tx, project, "tool_versions", "definition", (json) =>
    JSON.stringify(cleanDefinition(JSON.parse(json) as ToolDefinition)),
  );
  const empty = await tx.query<{ id: string }>(sql`
    SELECT id FROM problems p WHERE project = ${project}
      AND NOT EXISTS (SELECT 1 FROM problem_calls pc WHERE pc.project = p.project AND pc.problem = p.id)`);
  for (let start = 0; start < empty.length; start += STEP_ROWS)
    await dropEmptyProblems(
      tx,
      project,
      empty.slice(start, start + STEP_ROWS).map(({ id }) => id),
    );
  await requestWipe(tx);
}

async function rewrite(
  tx: Transaction,
  project: string,
  table: string,
  column: string,
  clean: (json: string) => string,
): Promise<void> {
  const [from, name] = [raw(table), raw(column)];
  const rows = await tx.query<{ json: string }>(
    sql`SELECT DISTINCT ${name} AS json FROM ${from} WHERE project = ${project} AND ${name} IS NOT NULL`,
  );
  for (const { json } of rows) {
    const cleaned = clean(json);
    if (cleaned !== json)
      await tx.execute(
        sql`UPDATE ${from} SET ${name} = ${cleaned} WHERE project = ${project} AND ${name} = ${json}`,
      );
  }
}
