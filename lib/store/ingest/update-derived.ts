import { group } from "d3-array";
import sql from "sql-template-tag";
import { ApiError } from "../../api/errors";
import { isFailure, type CallRow } from "../call-row";
import { oneOf } from "../db/clauses";
import type { Reader, Transaction } from "../db/database";
import { WriteConflict } from "../db/errors";
import { lockConversations, type ConversationRow } from "../derive/conversations";
import { judgeFailures, type Judgements } from "../derive/judge-failures";
import { dropEmptyProblems } from "../derive/problems";
import { updateRollups } from "../derive/rollups";
import { storeDerived } from "../derive/store-derived";
import { derive, loadSurroundings } from "../derive/update";
import { NO_VERDICT, problemsOf, type Change, type VerdictRow } from "../derive/verdict";
import { policyOf, type Policy } from "../retention/policy";
import type { ChangedRows } from "./store-reports";
import { countByTool } from "./store-tools";

/** Brings verdicts, runs, problems and counts into line with calls that were just inserted and deleted. */
export async function updateDerived(
  tx: Transaction,
  project: string,
  { added, removed }: ChangedRows,
  receivedAt: number,
  earlier?: Judgements,
): Promise<void> {
  if (added.length + removed.length === 0) return;
  const { callsFrom } = await policyForWriting(tx, project);
  const merged = await judgeFailures(
    tx,
    project,
    added.filter((call) => isFailure(call) && !earlier?.judged.has(call)),
  );
  const judged = new Map([...(earlier?.judged ?? []), ...merged.judged]);
  const revisions = new Map([...merged.revisions, ...(earlier?.revisions ?? [])]);

  const conversations = await lockConversations(tx, project, conversationsOf(added, removed));
  const removals = await deleteVerdicts(tx, project, removed);
  const surroundings = await loadSurroundings(tx, project, {
    calls: added,
    areNew: true,
    removed,
    conversations,
  });
  const derived = derive(surroundings, judged);
  const changes = [...removals, ...derived.changes];
  await storeDerived(tx, project, { ...derived, changes });
  const left = removals.flatMap(({ before }) => problemsOf(before!));
  if (left.length > 0) await dropEmptyProblems(tx, project, [...new Set(left)]);

  // A project's batches share the rows from here on, and hold their locks until the commit, so these come last.
  const [, , current] = await Promise.all([
    countByTool(tx, project, { added, removed }, revisions),
    tx.execute(sql`
      INSERT INTO projects (name, received_at) VALUES (${project}, ${receivedAt})
      ON CONFLICT (name) DO UPDATE SET received_at = excluded.received_at`),
    policyForWriting(tx, project),
    updateRollups(tx, project, changes, callsFrom),
  ]);
  if (current.callsFrom !== callsFrom) throw new WriteConflict("The retention horizon has moved.");
}

function conversationsOf(added: CallRow[], removed: CallRow[]): ConversationRow[] {
  const arriving = group(added, ({ conversation }) => conversation);
  return [...new Set([...arriving.keys(), ...removed.map(({ conversation }) => conversation)])].map((id) => {
    const calls = arriving.get(id) ?? [];
    return { id, events: calls.length, failedEvents: calls.filter(isFailure).length };
  });
}

async function deleteVerdicts(tx: Transaction, project: string, calls: CallRow[]): Promise<Change[]> {
  if (calls.length === 0) return [];
  const ids = calls.map(({ id }) => id);
  const rows = await tx.query<VerdictRow>(
    sql`DELETE FROM verdicts WHERE project = ${project} AND ${oneOf("id", ids)} RETURNING *`,
  );
  const verdicts = new Map(rows.map((row) => [row.id, row]));
  return calls.map((call) => ({ call, before: verdicts.get(call.id) ?? NO_VERDICT, after: undefined }));
}

export async function policyForWriting(db: Reader, project: string): Promise<Policy> {
  const policy = await policyOf(db, project);
  if (policy.isErasing)
    throw new ApiError(503, "This project is being erased. Send the batch again later.", 5);
  return policy;
}
