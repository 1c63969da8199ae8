import type { CallRow } from "../../store/call-row";
import { insertNewCalls, loadCalls, replaceCalls } from "../../store/calls";
import type { Transaction } from "../../store/db/database";
import { loadStoredCalls, type StoredCall } from "../../store/derived/threads";
import type { Report } from "./check-batch";
import { mergeReports } from "./merge-reports";

interface StoredReports {
  /** A call that is corrected is in both lists: as it is, and as it was. */
  added: CallRow[];
  removed: StoredCall[];
  /** The number of calls that are new. */
  accepted: number;
}

/** Writes one row for each call, merged from its reports and from what is stored. `renamed` joins calls by their ids. */
export async function storeReports(
  tx: Transaction,
  project: string,
  reports: Report[],
  renamed: Map<string, string>,
): Promise<StoredReports> {
  const absorbed = [...(await loadCalls(tx, project, renamed.keys())).values()];
  const calls = new Map<string, CallRow>();
  for (const report of [...absorbed, ...reports.map(({ call }) => call)]) {
    const id = renamed.get(report.id) ?? report.id;
    const call = id === report.id ? report : { ...report, id };
    calls.set(id, calls.has(id) ? mergeReports(calls.get(id)!, call) : call);
  }

  const inserted = await insertNewCalls(tx, project, [...calls.values()]);
  for (const { id } of inserted) calls.delete(id);
  const corrected = [...(await loadCalls(tx, project, calls.keys())).values()].flatMap((stored) => {
    const merged = mergeReports(stored, calls.get(stored.id)!);
    return merged === stored ? [] : merged;
  });
  const outdated = [...absorbed, ...corrected];
  const removed = await loadStoredCalls(
    tx,
    project,
    outdated.map(({ id }) => id),
  );
  await replaceCalls(tx, project, outdated, corrected);

  const wasStored = new Set(absorbed.map(({ id }) => renamed.get(id)));
  return {
    added: [...inserted, ...corrected],
    removed,
    accepted: inserted.filter(({ id }) => !wasStored.has(id)).length,
  };
}
