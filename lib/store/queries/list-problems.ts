import sql, { join, type Sql } from "sql-template-tag";
import { PROBLEM_STATES, type Filter, type ProblemState, type Scope } from "../../api/filters";
import type { Problem } from "../../api/problems";
import { LIMITS } from "../../core/limits";
import { pathOfField } from "../../core/pointer";
import { formatTime } from "../../core/time";
import { all, contains, equals, oneOf, total, within } from "../db/clauses";
import type { Reader } from "../db/database";
import type { ProblemRow } from "../derive/judge";
import { cover, PROBLEM_ROLLUP_WIDTHS, spanOf } from "../time-buckets";
import { cursorAfter, offsetOf } from "./cursor";
import { inRollup, inSegments } from "./segments";
import { classesIn } from "./tally";

export type CountedProblem = Problem & ProblemRow;

const statesIn = (state: ProblemState | "unresolved"): ProblemState[] =>
  state === "unresolved" ? ["open", "reopened"] : [state];

/** One page of the error groups or findings that had failures in the range, most conversations first, but for `rankedLast`. */
export async function listProblems(
  db: Reader,
  filter: Filter,
  kind: ProblemRow["kind"],
  rankedLast: string[] = [],
): Promise<{ problems: CountedProblem[]; next: string | null }> {
  const { project, q, field, state, limit } = filter;
  const offset = offsetOf(filter.cursor);
  const classes = kind === "group" ? classesIn(filter) : undefined;
  const ofProblem = sql`pc.project = ${project} AND pc.problem = p.id`;
  // A database from before such times were refused may hold a call that is dated far ahead.
  const latestPossible = sql`(SELECT received_at + ${LIMITS.clockSkewMs} FROM projects WHERE name = ${project})`;
  const stateNow = sql`CASE
    WHEN t.state = 'resolved' AND EXISTS (SELECT 1 FROM problem_calls pc WHERE ${ofProblem} AND pc.at > t.changed_at AND pc.at <= ${latestPossible}) THEN 'reopened'
    ELSE coalesce(t.state, 'open') END`;
  const isWanted = all(
    sql`p.project = ${project} AND p.id = n.problem AND p.kind = ${kind} AND n.failures > 0`,
    equals("p.id", filter.problem),
    equals("p.tool", filter.tool),
    classes && oneOf("p.class", classes),
    field !== undefined && sql`p.path = ${pathOfField(field)}`,
    q !== undefined &&
      sql`(${contains("p.tool", q)} OR ${contains("p.template", q)} OR ${contains("p.path", q)})`,
    // Of IN, PostgreSQL expects so few rows that it compares every problem with every count.
    state &&
      sql`${stateNow} NOT IN (${join(PROBLEM_STATES.filter((each) => !statesIn(state).includes(each)))})`,
  );
  const ranking = sql`ORDER BY CASE WHEN ${oneOf("p.id", rankedLast)} THEN 1 ELSE 0 END, conversations DESC, failures DESC, id`;
  const rows = await db.query<
    Omit<CountedProblem, "firstSeen" | "lastSeen"> & Record<"firstSeen" | "lastSeen", number | null>
  >(sql`
    SELECT p.*,
      (SELECT min(pc.at) FROM problem_calls pc WHERE ${ofProblem}) AS first_seen,
      (SELECT max(pc.at) FROM problem_calls pc WHERE ${ofProblem}) AS last_seen
    FROM (
      SELECT p.id, p.kind, p.tool, p.class, p.template, p.cause, p.path, ${stateNow} AS state,
        n.failures, n.conversations, n.turns, n.tokens, n.followed, n.recovered
      FROM (${needsRawCalls(filter) ? countsFromCalls(filter) : countsFromRollups(db, filter)}) n CROSS JOIN problems p
      LEFT JOIN triage t ON t.project = p.project AND t.problem = p.id
      WHERE ${isWanted} ${ranking} LIMIT ${limit + 1} OFFSET ${offset}
    ) p ${ranking}`);
  return {
    problems: rows.slice(0, limit).map((row) => ({
      ...row,
      firstSeen: formatTime(row.firstSeen ?? 0),
      lastSeen: formatTime(row.lastSeen ?? 0),
    })),
    next: rows.length > limit ? cursorAfter(offset + limit) : null,
  };
}

const NO_FAILURES = { failures: 0, conversations: 0, turns: 0, tokens: 0, followed: 0, recovered: 0 };

/**
 * One group or finding, and the scope to take its examples from. One with no failures in the scope
 * has counts of zero and examples from all time, so that a link to it always shows something.
 */
export async function oneProblem(
  db: Reader,
  { project, from, to, conversation, model, release, environment }: Scope,
  kind: ProblemRow["kind"],
  id: string,
): Promise<{ problem: CountedProblem; scope: Scope } | undefined> {
  const find = async (scope: Scope) =>
    (await listProblems(db, { ...scope, problem: id, limit: 1 }, kind)).problems[0];
  const scope = { project, from, to, conversation, model, release, environment };
  const inScope = await find(scope);
  if (inScope) return { problem: inScope, scope };
  const ever = await find({ project });
  return ever && { problem: { ...ever, ...NO_FAILURES }, scope: { project } };
}

const SHARES = sql`${total("x.turns")} AS turns, ${total("x.tokens")} AS tokens, ${total("x.followed")} AS followed, ${total("x.recovered")} AS recovered`;

/** Problems are rolled up by time alone. */
export function needsRawCalls({ conversation, model, release, environment }: Scope): boolean {
  return [conversation, model, release, environment].some((value) => value !== undefined);
}

function countsFromCalls(scope: Scope): Sql {
  return sql`
    SELECT x.problem, count(*) AS failures, count(DISTINCT x.conversation) AS conversations, ${SHARES}
    FROM problem_calls x CROSS JOIN calls c
    WHERE ${all(
      sql`x.project = ${scope.project} AND c.project = x.project AND c.id = x.id`,
      within("x.at", scope),
      equals("x.problem", scope.problem),
      equals("x.conversation", scope.conversation),
      equals("c.model", scope.model),
      equals("c.release", scope.release),
      equals("c.environment", scope.environment),
    )}
    GROUP BY x.problem`;
}

/**
 * A rollup counts a conversation in the bucket where it first met the problem, so those add up.
 * The few that first met it before the range, or in a ragged end, are counted one by one.
 */
function countsFromRollups(db: Reader, scope: Scope): Sql {
  const { project } = scope;
  const { from, to } = spanOf(scope);
  const { rolled, ragged } = cover([{ from, to }], PROBLEM_ROLLUP_WIDTHS);
  const rolledFrom = Math.min(to, ...rolled.map(({ fromAt }) => fromAt));
  const rolledTo = Math.max(rolledFrom, ...rolled.map(({ toAt }) => toAt));
  // With EXISTS, PostgreSQL would read every failure of the range.
  const firstMetIn = (start: number, end: number): Sql => sql`
    SELECT m.problem, 0, 1, 0, 0, 0, 0 FROM problem_conversations m
    WHERE m.project = ${project} AND m.last_at >= ${Math.max(from, start)} AND m.first_at >= ${start} AND m.first_at < ${end}
      AND ${to} > (
        SELECT min(pc.at) FROM problem_calls pc
        WHERE pc.project = m.project AND pc.conversation = m.conversation AND pc.problem = m.problem AND pc.at >= ${from})`;
  const parts = [
    sql`SELECT r.problem, r.failures, r.first_conversations AS conversations, r.turns, r.tokens, r.followed, r.recovered
      FROM ${inSegments(db.engine, rolled, sql`problem_rollups r`, inRollup("r"))} AND r.project = ${project}`,
  ];
  if (scope.from !== undefined || scope.to !== undefined) {
    parts.push(
      sql`SELECT pc.problem, 1, 0, pc.turns, pc.tokens, pc.followed, pc.recovered
        FROM ${inSegments(db.engine, ragged, sql`problem_calls pc`, { time: "pc.at" })} AND pc.project = ${project}`,
      firstMetIn(0, rolledFrom),
      firstMetIn(rolledTo, to),
    );
  }
  return sql`
    SELECT x.problem, ${total("x.failures")} AS failures, ${total("x.conversations")} AS conversations, ${SHARES}
    FROM (${join(parts, " UNION ALL ")}) x GROUP BY x.problem`;
}
