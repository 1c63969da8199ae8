import { groupBy } from "../../core/collections";
import { turnKey } from "../../core/runs";
import { inCallOrder, type CallFacts } from "../call-row";
import { deleteRows, putRows } from "../db/bulk";
import type { Transaction } from "../db/database";
import type { ConversationRow } from "./conversations";
import type { Judged } from "./judge";
import {
  isCutAtEnd,
  isCutAtStart,
  loadWindows,
  wholeThread,
  windowAround,
  type StoredCall,
  type ThreadWindow,
} from "./load-threads";
import { updateProblems } from "./problems";
import { updateRollups } from "./rollups";
import { deriveThread, RUNS, type RunRow } from "./thread";
import { isSameVerdict, NO_VERDICT, VERDICTS, type Change, type Judgement, type Verdict } from "./verdict";

/** A stored call that has just arrived or been judged again. A success has no `judged`. */
export interface Touched {
  call: CallFacts;
  judged: Judged | undefined;
  isNew: boolean;
}

interface Member {
  call: CallFacts;
  judgement: Judgement;
  before: Verdict | undefined;
}

/** Conversations with more events than this are read in windows, and not whole. */
const LONG_CONVERSATION = 500;

const threadKey = (call: Pick<CallFacts, "conversation" | "tool">): string =>
  `${call.conversation}\0${call.tool}`;

/**
 * Brings all derived data in line with the touched calls, whose conversations must be locked.
 * Every count is a sum over verdicts, so it changes by what the verdicts change by. The outcome
 * is therefore the same whatever order and batches calls arrive in. Rollups before `frozenBefore`
 * stay as they are, since the calls that they count are being deleted.
 */
export async function updateDerived(
  tx: Transaction,
  project: string,
  touched: Touched[],
  conversations: Map<string, ConversationRow>,
  frozenBefore: number,
): Promise<void> {
  const changes: Change[] = [];
  const runs: RunRow[] = [];
  const newCalls = groupBy(
    touched.filter(({ isNew }) => isNew),
    ({ call }) => call.conversation,
  );
  const hasPast = (conversation: string): boolean =>
    conversations.get(conversation)?.events !== newCalls.get(conversation)?.length;

  const inFailingConversations: Touched[] = [];
  for (const item of touched) {
    if (conversations.get(item.call.conversation)?.failedEvents) inFailingConversations.push(item);
    else changes.push({ call: item.call, before: undefined, after: NO_VERDICT });
  }

  const threads = groupBy(inFailingConversations, ({ call }) => threadKey(call));
  const windows = new Map<string, ThreadWindow>();
  for (const [key, items] of threads) {
    const calls = items.map(({ call }) => call).sort(inCallOrder);
    const [first, last] = [calls[0], calls.at(-1)];
    if (!first || !last || !hasPast(first.conversation)) continue;
    const isLong = (conversations.get(first.conversation)?.events ?? 0) > LONG_CONVERSATION;
    windows.set(key, isLong ? await windowAround(tx, project, first, last) : wholeThread(first));
  }
  const stored = groupBy(await loadWindows(tx, project, [...windows.values()]), threadKey);

  for (const [key, items] of threads) {
    const { members, edgeTurns } = assemble(items, stored.get(key) ?? [], windows.get(key));
    const derived = deriveThread(members);
    members.forEach(({ call, before }, index) => {
      const after = derived.verdicts[index] ?? NO_VERDICT;
      if (!before || !(isSameVerdict(before, after) || edgeTurns.has(turnKey(call))))
        changes.push({ call, before, after });
    });
    for (const run of derived.runs) runs.push(run);
  }

  await writeVerdicts(tx, project, changes);
  await writeRuns(tx, project, changes, runs);
  await updateProblems(
    tx,
    project,
    changes,
    touched.flatMap(({ judged }) => judged?.problems ?? []),
    hasPast,
  );
  await updateRollups(
    tx,
    project,
    changes.filter(({ call }) => call.at >= frozenBefore),
  );
}

/** A thread's calls in order. Turns at a window's cut ends are seen only in part, so their verdicts must stand. */
function assemble(
  touched: Touched[],
  stored: StoredCall[],
  window: ThreadWindow | undefined,
): { members: Member[]; edgeTurns: Set<string> } {
  const byId = new Map<string, Member>(
    stored.map((call) => [call.id, { call, judgement: call, before: call }]),
  );
  for (const { call, judged, isNew } of touched) {
    const before = isNew ? undefined : byId.get(call.id)?.before;
    byId.set(call.id, { call, judgement: judged?.judgement ?? NO_VERDICT, before });
  }
  let members = [...byId.values()].sort((a, b) => inCallOrder(a.call, b.call));
  const isSuccess = (member: Member): boolean => member.judgement.class === null;
  const edges: (Member | undefined)[] = [];
  if (window && isCutAtStart(window)) {
    members = members.slice(members.findIndex(isSuccess));
    edges.push(members[0]);
  }
  if (window && isCutAtEnd(window)) {
    members = members.slice(0, members.findLastIndex(isSuccess) + 1);
    edges.push(members.at(-1));
  }
  return { members, edgeTurns: new Set(edges.flatMap((member) => (member ? turnKey(member.call) : []))) };
}

async function writeVerdicts(tx: Transaction, project: string, changes: Change[]): Promise<void> {
  const rows = [];
  const cleared = [];
  for (const { call, before, after } of changes) {
    const { id, tool, conversation, at, seq } = call;
    if (!isSameVerdict(after, NO_VERDICT)) rows.push({ id, tool, conversation, at, seq, ...after });
    else if (before) cleared.push({ id });
  }
  await putRows(tx, VERDICTS, project, rows);
  await deleteRows(tx, VERDICTS, project, cleared);
}

/** A run changes only when a call joins or leaves it. */
async function writeRuns(tx: Transaction, project: string, changes: Change[], runs: RunRow[]): Promise<void> {
  const changed = new Set(changes.flatMap(({ before, after }) => [before?.runId, after.runId]));
  await putRows(
    tx,
    RUNS,
    project,
    runs.filter((run) => changed.has(run.id)),
  );
  const gone = changes.filter(
    ({ call, before, after }) => before?.runId === call.id && after.runId !== call.id,
  );
  await deleteRows(
    tx,
    RUNS,
    project,
    gone.map(({ call }) => ({ id: call.id })),
  );
}
