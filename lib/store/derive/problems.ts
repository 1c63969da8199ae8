import sql from "sql-template-tag";
import { totalTokens } from "../../core/tokens";
import type { CallFacts } from "../call-row";
import { adding, deleteRows, putRows, rowsOf } from "../db/bulk";
import { oneOf } from "../db/clauses";
import type { Table } from "../db/table";
import type { Reader, Transaction } from "../db/database";
import { ALL_TIME, bucketOf, PROBLEM_ROLLUP_WIDTHS } from "../time-buckets";
import type { ProblemRow } from "./judge";
import { problemsOf, type Change, type Verdict } from "./verdict";

const SHARES = ["turns", "tokens", "followed", "recovered"] as const;
const COUNTERS = ["failures", "firstConversations", ...SHARES] as const;
type Counters = Record<(typeof COUNTERS)[number], number>;

interface ProblemCall
  extends
    Pick<CallFacts, "id" | "conversation" | "at" | "seq" | "model" | "release" | "environment">,
    Pick<Counters, (typeof SHARES)[number]> {
  problem: string;
}

interface Meeting {
  conversation: string;
  problem: string;
  firstAt: number;
  lastAt: number;
}

interface Moves {
  before: Meeting[];
  after: Meeting[];
  gone: Pick<Meeting, "conversation" | "problem">[];
}

type ProblemRollup = Counters & { width: number; bucket: number; problem: string };

const SHARE_COLUMNS = { turns: "BIGINT", tokens: "BIGINT", followed: "BIGINT", recovered: "BIGINT" } as const;

const PROBLEMS: Table<ProblemRow> = {
  name: "problems",
  key: ["id"],
  columns: {
    id: "TEXT",
    kind: "TEXT",
    tool: "TEXT",
    class: "TEXT",
    template: "TEXT",
    cause: "TEXT",
    path: "TEXT",
  },
};
const PROBLEM_CALLS: Table<ProblemCall> = {
  name: "problem_calls",
  key: ["id", "problem"],
  columns: {
    id: "TEXT",
    problem: "TEXT",
    conversation: "TEXT",
    at: "BIGINT",
    seq: "BIGINT",
    model: "TEXT",
    release: "TEXT",
    environment: "TEXT",
    ...SHARE_COLUMNS,
  },
};
const MEETINGS: Table<Meeting> = {
  name: "problem_conversations",
  key: ["conversation", "problem"],
  columns: { conversation: "TEXT", problem: "TEXT", firstAt: "BIGINT", lastAt: "BIGINT" },
};
const PROBLEM_ROLLUPS: Table<ProblemRollup> = {
  name: "problem_rollups",
  key: ["width", "bucket", "problem"],
  columns: {
    width: "BIGINT",
    bucket: "BIGINT",
    problem: "TEXT",
    failures: "BIGINT",
    firstConversations: "BIGINT",
    ...SHARE_COLUMNS,
  },
};

/** Keeps the counts of error groups and findings. `hasPast` tells whether a conversation had calls before. */
export async function updateProblems(
  tx: Transaction,
  project: string,
  changes: Change[],
  problems: ProblemRow[],
  hasPast: (conversation: string) => boolean,
): Promise<void> {
  const removed = changes.flatMap(({ call, before }) => (before ? sharesOf(call, before) : []));
  const added = changes.flatMap(({ call, after }) => (after ? sharesOf(call, after) : []));
  const [, , meetings] = await Promise.all([
    deleteRows(tx, PROBLEM_CALLS, project, removed),
    putRows(tx, PROBLEM_CALLS, project, added),
    movedMeetings(tx, project, [...removed, ...added], hasPast),
  ]);

  const rollups = new Map<string, ProblemRollup>();
  const add = (problem: string, at: number, sign: 1 | -1, counts: Partial<Counters>): void => {
    for (const width of PROBLEM_ROLLUP_WIDTHS) {
      const bucket = bucketOf(at, width);
      const key = `${width} ${bucket} ${problem}`;
      const row = rollups.get(key) ?? {
        width,
        bucket,
        problem,
        failures: 0,
        firstConversations: 0,
        turns: 0,
        tokens: 0,
        followed: 0,
        recovered: 0,
      };
      for (const counter of COUNTERS) row[counter] += sign * (counts[counter] ?? 0);
      rollups.set(key, row);
    }
  };
  for (const share of removed) add(share.problem, share.at, -1, { failures: 1, ...share });
  for (const share of added) add(share.problem, share.at, 1, { failures: 1, ...share });
  for (const { problem, firstAt } of meetings.before) add(problem, firstAt, -1, { firstConversations: 1 });
  for (const { problem, firstAt } of meetings.after) add(problem, firstAt, 1, { firstConversations: 1 });

  const distinct = [...new Map(problems.map((problem) => [problem.id, problem])).values()];
  await Promise.all([
    deleteRows(tx, MEETINGS, project, meetings.gone),
    putRows(tx, MEETINGS, project, meetings.after),
    tx.insert(
      PROBLEMS,
      project,
      distinct,
      "DO UPDATE SET class = excluded.class WHERE problems.class <> excluded.class",
    ),
    tx.insert(PROBLEM_ROLLUPS, project, [...rollups.values()], adding(PROBLEM_ROLLUPS, COUNTERS)),
  ]);
}

function sharesOf(call: CallFacts, verdict: Verdict): ProblemCall[] {
  return problemsOf(verdict).map((problem) => {
    const leadsTurn = verdict.leads?.includes(problem) ?? false;
    return {
      id: call.id,
      problem,
      conversation: call.conversation,
      at: call.at,
      seq: call.seq,
      model: call.model,
      release: call.release,
      environment: call.environment,
      turns: Number(leadsTurn),
      tokens: leadsTurn ? (totalTokens(call) ?? 0) : 0,
      followed: Number(verdict.nextId !== null),
      recovered: Number(verdict.nextWorked),
    };
  });
}

/** When each conversation first and last met each problem, before and after `shares` were added or removed. */
async function movedMeetings(
  tx: Reader,
  project: string,
  shares: ProblemCall[],
  hasPast: (conversation: string) => boolean,
): Promise<Moves> {
  const touched = new Map<string, Meeting>();
  for (const { conversation, problem, at } of shares) {
    const key = `${problem} ${conversation}`;
    const { firstAt = at, lastAt = at } = touched.get(key) ?? {};
    touched.set(key, { conversation, problem, firstAt: Math.min(firstAt, at), lastAt: Math.max(lastAt, at) });
  }
  const older = [...touched.values()].filter(({ conversation }) => hasPast(conversation));
  const newer = [...touched.values()].filter(({ conversation }) => !hasPast(conversation));
  const moves = await recountMeetings(tx, project, older);
  return { ...moves, after: [...newer, ...moves.after] };
}

async function recountMeetings(tx: Reader, project: string, meetings: Meeting[]): Promise<Moves> {
  if (meetings.length === 0) return { before: [], after: [], gone: [] };
  const keys = rowsOf(tx.engine, { conversation: "TEXT", problem: "TEXT" }, meetings);
  const isOfKey = sql`m.project = ${project} AND m.conversation = k.conversation AND m.problem = k.problem`;
  const [before, current] = await Promise.all([
    tx.query<Meeting>(sql`
      SELECT m.conversation, m.problem, m.first_at, m.last_at
      FROM ${keys} k CROSS JOIN problem_conversations m WHERE ${isOfKey}`),
    tx.query<Meeting | (Omit<Meeting, "firstAt"> & { firstAt: null })>(sql`
      SELECT k.conversation, k.problem,
        (SELECT min(m.at) FROM problem_calls m WHERE ${isOfKey}) AS first_at,
        (SELECT max(m.at) FROM problem_calls m WHERE ${isOfKey}) AS last_at
      FROM ${keys} k`),
  ]);
  const gone = current.flatMap(({ conversation, problem, firstAt }) =>
    firstAt === null ? { conversation, problem } : [],
  );
  return { before, after: current.filter((meeting) => meeting.firstAt !== null), gone };
}

/** A group's template is a piece of a message, and goes with the last of them. */
export async function dropEmptyProblems(tx: Transaction, project: string, ids: string[]): Promise<void> {
  const isTouched = sql`project = ${project} AND ${oneOf("id", ids)}`;
  // Waits for a batch that is adding a failure to one of them, so that the next statement sees it.
  await tx.execute(sql`UPDATE problems SET kind = kind WHERE ${isTouched}`);
  await tx.execute(sql`
    DELETE FROM problems WHERE ${isTouched}
      AND NOT EXISTS (SELECT 1 FROM problem_calls pc WHERE pc.project = ${project} AND pc.problem = problems.id)`);
  await tx.execute(
    sql`DELETE FROM problem_rollups WHERE project = ${project} AND width = ${ALL_TIME} AND failures = 0`,
  );
}
