import { group } from "d3-array";
import { turnKey } from "../../core/runs";
import { OTHER_TOOLS } from "../../core/tool-name";
import { inCallOrder, isFailure, type CallFacts, type CallRow } from "../call-row";
import type { Reader } from "../db/database";
import type { ConversationRow } from "./conversations";
import type { Judged, ProblemRow } from "./judge";
import {
  isCutAtEnd,
  isCutAtStart,
  loadWindows,
  wholeThread,
  windowAround,
  type StoredCall,
  type ThreadWindow,
} from "./load-threads";
import { deriveThread, type RunRow } from "./thread";
import { isSameVerdict, NO_VERDICT, type Change, type Judgement, type Verdict } from "./verdict";

/** Calls that have just arrived, or stored ones that are judged again. Their conversations must be locked. */
export interface Touched {
  calls: CallRow[];
  areNew: boolean;
  /** Calls whose rows have just been deleted. What was around them is derived again. */
  removed?: CallRow[];
  conversations: Map<string, ConversationRow>;
}

/** A conversation's touched calls of one tool, and those stored around them. */
interface Thread {
  calls: CallFacts[];
  window?: ThreadWindow;
  stored: StoredCall[];
}

/** All that deriving needs from the database. */
export interface Surroundings {
  areNew: boolean;
  /** Calls with no failure of their tool in their conversation, and so no run. */
  plain: CallFacts[];
  threads: Thread[];
  hasPast(conversation: string): boolean;
}

export interface Derived {
  changes: Change[];
  runs: RunRow[];
  problems: ProblemRow[];
  hasPast: Surroundings["hasPast"];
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

export async function loadSurroundings(
  db: Reader,
  project: string,
  { calls, areNew, removed = [], conversations }: Touched,
): Promise<Surroundings> {
  const gone = new Set(removed);
  const byConversation = group([...calls, ...removed], ({ conversation }) => conversation);
  const shrunk = new Set(removed.map(({ conversation }) => conversation));
  const hasPast = (conversation: string): boolean =>
    !areNew ||
    shrunk.has(conversation) ||
    conversations.get(conversation)?.events !== byConversation.get(conversation)?.length;

  const plain: CallRow[][] = [];
  const threads: Thread[] = [];
  for (const [conversation, ofConversation] of byConversation) {
    const { events = 0, failedEvents } = conversations.get(conversation) ?? {};
    if (!failedEvents) {
      plain.push(ofConversation);
      continue;
    }
    for (const ofTool of group(ofConversation, ({ tool }) => tool).values()) {
      if (!hasPast(conversation) && !ofTool.some(isFailure)) {
        plain.push(ofTool);
        continue;
      }
      const thread: Thread = {
        calls: ofTool.sort(inCallOrder).filter((call) => !gone.has(call)),
        stored: [],
      };
      threads.push(thread);
      if (!hasPast(conversation)) continue;
      const [first, last] = [ofTool[0]!, ofTool.at(-1)!];
      thread.window =
        events > LONG_CONVERSATION && first.tool !== OTHER_TOOLS
          ? await windowAround(db, project, first, last)
          : wholeThread(first);
    }
  }
  const windows = threads.flatMap(({ window }) => window ?? []);
  const stored = group(await loadWindows(db, project, windows), threadKey);
  for (const thread of threads) if (thread.window) thread.stored = stored.get(threadKey(thread.window)) ?? [];
  return { areNew, plain: plain.flat().filter((call) => !gone.has(call)), threads, hasPast };
}

/**
 * What the touched calls change. `judged` has each failure among them. Pure.
 * Every count is a sum over verdicts, so it changes by what the verdicts change by. The outcome
 * is therefore the same whatever order and batches calls arrive in.
 */
export function derive(
  { areNew, plain, threads, hasPast }: Surroundings,
  judged: Map<object, Judged>,
): Derived {
  const changes = plain.map((call): Change => ({ call, before: undefined, after: NO_VERDICT }));
  const runs: RunRow[] = [];
  for (const thread of threads) {
    const { members, edgeTurns } = assemble(thread, judged, areNew);
    const derived = deriveThread(members);
    members.forEach(({ call, before }, index) => {
      const after = derived.verdicts[index] ?? NO_VERDICT;
      if (!before || !(isSameVerdict(before, after) || edgeTurns.has(turnKey(call))))
        changes.push({ call, before, after });
    });
    for (const run of derived.runs) runs.push(run);
  }
  const problems = threads.flatMap(({ calls }) => calls.flatMap((call) => judged.get(call)?.problems ?? []));
  return { changes, runs, problems, hasPast };
}

/** A thread's calls in order. Turns at a window's cut ends are seen only in part, so their verdicts must stand. */
function assemble(
  { calls, stored, window }: Thread,
  judged: Map<object, Judged>,
  areNew: boolean,
): { members: Member[]; edgeTurns: Set<string> } {
  const byId = new Map<string, Member>(
    stored.map((call) => [call.id, { call, judgement: call, before: call }]),
  );
  for (const call of calls) {
    const before = areNew ? undefined : byId.get(call.id)?.before;
    byId.set(call.id, { call, judgement: judged.get(call)?.judgement ?? NO_VERDICT, before });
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
