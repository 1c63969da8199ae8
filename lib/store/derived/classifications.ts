import { isSameClassification, PLAIN_SUCCESS, type Change } from "../../core/classification";
import type { Row, Transaction } from "../db/database";
import { deleteRows, upsertRows } from "../db/rows";

/** Stores the classifications that changed, in `verdicts`, and the runs that a call joined or left. */
export async function storeClassifications(
  tx: Transaction,
  project: string,
  changes: Change[],
  runs: Row<"runs">[],
): Promise<void> {
  const rows = changes.flatMap(({ call: { id, tool, conversation, at, seq }, after }) =>
    after && !isSameClassification(after, PLAIN_SUCCESS) ? { id, tool, conversation, at, seq, ...after } : [],
  );
  const stored = changes.filter(({ before }) => before !== undefined);
  await deleteRows(
    tx,
    "verdicts",
    project,
    stored.map(({ call }) => ({ id: call.id })),
  );
  await upsertRows(tx, "verdicts", project, rows, { key: ["id"] });

  const touched = new Set(changes.flatMap(({ before, after }) => [before?.runId, after?.runId]));
  const ended = stored.filter(
    ({ call, before, after }) => before?.runId === call.id && after?.runId !== call.id,
  );
  await deleteRows(
    tx,
    "runs",
    project,
    ended.map(({ call }) => ({ id: call.id })),
  );
  await upsertRows(
    tx,
    "runs",
    project,
    runs.filter(({ id }) => touched.has(id)),
    { key: ["id"] },
  );
}
