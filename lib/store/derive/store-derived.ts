import { deleteRows, putRows } from "../db/bulk";
import type { Transaction } from "../db/database";
import { countProblems, storeProblemCalls, type ProblemRollup } from "./problems";
import { addRollups } from "./rollups";
import { RUNS, type RunRow } from "./thread";
import type { Derived } from "./update";
import { isSameVerdict, NO_VERDICT, VERDICTS, type Change } from "./verdict";

type Counts = Pick<Derived, "problems" | "rollups"> & { problemRollups: ProblemRollup[] };

/** Writes the rows that belong to the locked conversations, and gives what is left for `addCounts`. */
export async function storeVerdicts(tx: Transaction, project: string, derived: Derived): Promise<Counts> {
  const { changes, runs, problems, rollups, hasPast } = derived;
  const [problemRollups] = await Promise.all([
    storeProblemCalls(tx, project, changes, hasPast),
    writeVerdicts(tx, project, changes),
    writeRuns(tx, project, changes, runs),
  ]);
  return { problems, problemRollups, rollups };
}

/** A project's batches take turns at these rows, so they are written last and all at once. */
export async function addCounts(tx: Transaction, project: string, counts: Counts): Promise<void> {
  await Promise.all([
    countProblems(tx, project, counts.problems, counts.problemRollups),
    addRollups(tx, project, counts.rollups),
  ]);
}

async function writeVerdicts(tx: Transaction, project: string, changes: Change[]): Promise<void> {
  const rows = [];
  const cleared = [];
  for (const { call, before, after } of changes) {
    const { id, tool, conversation, at, seq } = call;
    if (!isSameVerdict(after, NO_VERDICT)) rows.push({ id, tool, conversation, at, seq, ...after });
    else if (before) cleared.push({ id });
  }
  await Promise.all([putRows(tx, VERDICTS, project, rows), deleteRows(tx, VERDICTS, project, cleared)]);
}

/** A run changes only when a call joins or leaves it. */
async function writeRuns(tx: Transaction, project: string, changes: Change[], runs: RunRow[]): Promise<void> {
  const touched = new Set(changes.flatMap(({ before, after }) => [before?.runId, after.runId]));
  const changed = runs.filter((run) => touched.has(run.id));
  const gone = changes
    .filter(({ call, before, after }) => before?.runId === call.id && after.runId !== call.id)
    .map(({ call }) => ({ id: call.id }));
  await Promise.all([putRows(tx, RUNS, project, changed), deleteRows(tx, RUNS, project, gone)]);
}
