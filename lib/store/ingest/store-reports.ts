import sql from "sql-template-tag";
import { CALLS, isSameRow, type CallRow } from "../call-row";
import { oneOf } from "../db/clauses";
import type { Transaction } from "../db/database";
import { WriteConflict } from "../db/errors";
import { loadCalls } from "../load-calls";
import { mergeReports } from "./merge-reports";
import type { NamedReports } from "./store-spans";

/** A call that is corrected is in both lists: as it was, and as it is. */
export interface ChangedRows {
  added: CallRow[];
  removed: CallRow[];
}

/** Writes one row for each call, merged from its reports and from what is stored. `accepted` counts the new calls. */
export async function storeReports(
  tx: Transaction,
  project: string,
  { reports, renamed }: NamedReports,
): Promise<ChangedRows & { accepted: number }> {
  const absorbed = [...(await loadCalls(tx, project, renamed.keys())).values()];
  const calls = new Map<string, CallRow>();
  for (const report of [...absorbed, ...reports.map(({ call }) => call)]) {
    const id = renamed.get(report.id) ?? report.id;
    const call = id === report.id ? report : { ...report, id };
    calls.set(id, calls.has(id) ? mergeReports(calls.get(id)!, call) : call);
  }

  const inserted = await tx.insertNew(CALLS, project, [...calls.values()]);
  for (const { id } of inserted) calls.delete(id);
  if (reports.some(({ call, claimsId }) => claimsId && calls.has(call.id)))
    throw new WriteConflict("Another call has taken the id.");

  const stored = [...(await loadCalls(tx, project, calls.keys())).values()];
  if (stored.length < calls.size) throw new WriteConflict("A call has been deleted.");
  const corrections = stored
    .map((before) => ({ before, after: mergeReports(before, calls.get(before.id)!) }))
    .filter(({ before, after }) => before !== after);
  const corrected = corrections.map(({ after }) => after);
  const removed = [...absorbed, ...corrections.map(({ before }) => before)];
  await deleteCalls(tx, project, removed);
  await tx.insertNew(CALLS, project, corrected);

  const wasStored = new Set(absorbed.map(({ id }) => renamed.get(id)));
  const accepted = inserted.filter(({ id }) => !wasStored.has(id)).length;
  return { added: [...inserted, ...corrected], removed, accepted };
}

/** Deletes rows that were read earlier, and starts the transaction again if one has changed since. */
export async function deleteCalls(tx: Transaction, project: string, calls: CallRow[]): Promise<void> {
  if (calls.length === 0) return;
  const ids = calls.map(({ id }) => id);
  const rows = await tx.query<CallRow>(
    sql`DELETE FROM calls WHERE project = ${project} AND ${oneOf("id", ids)} RETURNING *`,
  );
  const deleted = new Map(rows.map((row) => [row.id, row]));
  if (!calls.every((call) => isSameRow(call, deleted.get(call.id))))
    throw new WriteConflict("A call has changed.");
}
