import { deleteRows, putRows } from "../db/bulk";
import type { Transaction } from "../db/database";
import { updateProblems } from "./problems";
import { RUNS, type RunRow } from "./thread";
import type { Derived } from "./update";
import { isSameVerdict, NO_VERDICT, VERDICTS, type Change } from "./verdict";

/** Stores all but the rollups. The rows that a project's batches share come a round trip after the others. */
export async function storeDerived(tx: Transaction, project: string, derived: Derived): Promise<void> {
  const { changes, runs, problems, hasPast } = derived;
  await Promise.all([
    updateProblems(tx, project, changes, problems, hasPast),
    writeVerdicts(tx, project, changes),
    writeRuns(tx, project, changes, runs),
  ]);
}

async function writeVerdicts(tx: Transaction, project: string, changes: Change[]): Promise<void> {
  const rows = [];
  const cleared = [];
  for (const { call, before, after } of changes) {
    if (!after) continue;
    const { id, tool, conversation, at, seq } = call;
    if (!isSameVerdict(after, NO_VERDICT)) rows.push({ id, tool, conversation, at, seq, ...after });
    else if (before) cleared.push({ id });
  }
  await Promise.all([putRows(tx, VERDICTS, project, rows), deleteRows(tx, VERDICTS, project, cleared)]);
}

/** A run changes only when a call joins or leaves it. */
async function writeRuns(tx: Transaction, project: string, changes: Change[], runs: RunRow[]): Promise<void> {
  const touched = new Set<string | null | undefined>();
  for (const { before, after } of changes) touched.add(before?.runId).add(after?.runId);
  const changed = runs.filter((run) => touched.has(run.id));
  const kept = new Set(changed.map(({ id }) => id));
  const gone = changes
    .filter(
      ({ call, before, after }) =>
        before?.runId === call.id && after?.runId !== call.id && !kept.has(call.id),
    )
    .map(({ call }) => ({ id: call.id }));
  await Promise.all([putRows(tx, RUNS, project, changed), deleteRows(tx, RUNS, project, gone)]);
}
