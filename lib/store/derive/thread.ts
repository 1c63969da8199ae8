import { group } from "d3-array";
import { findRuns, groupByTurn, isLoop, type Run } from "../../core/runs";
import { tokensOfTurn } from "../../core/tokens";
import type { CallFacts } from "../call-row";
import type { Table } from "../db/table";
import { NO_VERDICT, problemsOf, type Judgement, type Verdict } from "./verdict";

export interface RunRow {
  id: string;
  tool: string;
  conversation: string;
  isLoop: boolean;
  startedAt: number;
  lastFaultAt: number;
  lastFaultId: string;
  endedAt: number;
  turns: number;
  faults: number;
  tokens: number | null;
  recoveryId: string | null;
  capped: boolean;
  atEstimated: boolean;
}

export const RUNS: Table<RunRow> = {
  name: "runs",
  key: ["id"],
  columns: {
    id: "TEXT",
    tool: "TEXT",
    conversation: "TEXT",
    isLoop: "BOOLEAN",
    startedAt: "BIGINT",
    lastFaultAt: "BIGINT",
    lastFaultId: "TEXT",
    endedAt: "BIGINT",
    turns: "BIGINT",
    faults: "BIGINT",
    tokens: "BIGINT",
    recoveryId: "TEXT",
    capped: "BOOLEAN",
    atEstimated: "BOOLEAN",
  },
};

interface Entry extends Verdict {
  id: string;
  turn: string | null;
  facts: CallFacts;
}

/** The verdicts and runs of a thread: one conversation's calls of one tool, in order. Pure. */
export function deriveThread(thread: { call: CallFacts; judgement: Judgement }[]): {
  verdicts: Verdict[];
  runs: RunRow[];
} {
  const entries = thread.map(({ call, judgement: { class: failureClass, groupId, violations } }): Entry => {
    // The spread comes late, since V8 is slow to add keys to a copy.
    return {
      id: call.id,
      turn: call.turn,
      facts: call,
      ...NO_VERDICT,
      class: failureClass,
      groupId,
      violations,
    };
  });
  // The tools that are counted as `(other)` do not retry each other.
  const runs = [...group(entries, ({ facts }) => facts.sentTool).values()].flatMap((ofTool) => {
    const turns = groupByTurn(ofTool);
    turns.forEach((turn, index) => markTurn(turn, turns[index + 1] ?? []));
    return findRuns(ofTool).flatMap(markRun);
  });
  return { verdicts: entries, runs };
}

function markTurn(turn: Entry[], following: Entry[]): void {
  const next = following.find((entry) => entry.class === null) ?? following[0];
  const seen = new Set<string>();
  for (const entry of turn) {
    if (entry.class === null) continue;
    entry.nextId = next?.id ?? null;
    entry.nextWorked = next?.class === null;
    const leads = problemsOf(entry).filter((problem) => !seen.has(problem));
    for (const problem of leads) seen.add(problem);
    entry.leads = leads.join(" ") || null;
  }
}

function markRun(run: Run<Entry>): RunRow[] {
  const faults = run.turns.flat();
  const [first, last] = [faults[0], faults.at(-1)];
  if (!first || !last) return [];
  for (const entry of [...faults, ...run.retries, ...run.blocked]) entry.runId = first.id;
  for (const entry of run.retries) entry.isRetry = true;
  first.startsLoop = isLoop(run);

  const end = (run.recovery ?? last).facts;
  const tokens = run.turns.flatMap((turn) => tokensOfTurn(turn.map((entry) => entry.facts)) ?? []);
  return [
    {
      id: first.id,
      tool: first.facts.tool,
      conversation: first.facts.conversation,
      isLoop: first.startsLoop,
      startedAt: first.facts.at,
      lastFaultAt: last.facts.at,
      lastFaultId: last.id,
      endedAt: end.at + (end.durationMs ?? 0),
      turns: run.turns.length,
      faults: faults.length,
      tokens: tokens.length > 0 ? tokens.reduce((sum, count) => sum + count) : null,
      recoveryId: run.recovery?.id ?? null,
      capped: run.blocked.length > 0,
      atEstimated: first.facts.atEstimated,
    },
  ];
}
