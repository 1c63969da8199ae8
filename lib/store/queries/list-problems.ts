import { sql } from "kysely";
import { PROBLEM_STATES, type Filter, type ProblemState, type Scope } from "../../api/filters";
import type { Problem } from "../../api/problems";
import { LIMITS } from "../../core/limits";
import { pathOfField } from "../../core/pointer";
import { formatTime } from "../../core/time";
import type { Reader, Row } from "../db/database";
import { isIn } from "../db/rows";
import { cursorAfter, offsetOf } from "./cursor";
import { all, countRows, eb, hasClass, oneIf } from "./filter";
import { problemCounts } from "./problem-counts";
import { contains } from "./search";

export type CountedProblem = Problem & Row<"problems">;
type Kind = CountedProblem["kind"];

const failuresOfProblem = (project: string) =>
  eb
    .selectFrom("problemCalls as own")
    .where("own.project", "=", project)
    .whereRef("own.problem", "=", "p.id");

/** The state of the problem `p`, from its triage `t`. A resolved one reopens when it fails again. */
function stateOf(project: string) {
  // A database from before such times were refused may hold a call that is dated far ahead.
  const latestPossible = eb
    .selectFrom("projects")
    .select((row) => row("receivedAt", "+", LIMITS.clockSkewMs).as("at"))
    .where("name", "=", project);
  const failedSince = failuresOfProblem(project)
    .select("own.id")
    .where("own.at", ">", sql<number>`t.changed_at`)
    .where("own.at", "<=", latestPossible);
  return sql<ProblemState>`CASE WHEN t.state = 'resolved' AND ${eb.exists(failedSince)} THEN 'reopened' ELSE coalesce(t.state, 'open') END`;
}

function matchingProblems(db: Reader, scope: Scope, kind: Kind) {
  const { project, q, field, state } = scope;
  const wanted = state === "unresolved" ? ["open", "reopened"] : [state];
  const otherStates = PROBLEM_STATES.filter((each) => !wanted.includes(each));
  const searched = ["p.tool", "p.template", "p.path"] as const;
  return db
    .selectFrom(problemCounts(db, scope, kind))
    .crossJoin("problems as p")
    .leftJoin("triage as t", (join) =>
      join.onRef("t.project", "=", "p.project").onRef("t.problem", "=", "p.id"),
    )
    .whereRef("p.id", "=", "n.problem")
    .where("n.failures", ">", 0)
    .where(
      all(
        eb.and({ "p.project": project, "p.kind": kind, "p.id": scope.problem, "p.tool": scope.tool }),
        kind === "group" && hasClass(eb.ref("p.class"), scope),
        field !== undefined && eb("p.path", "=", pathOfField(field)),
        q !== undefined && eb.or(searched.map((column) => contains(eb.ref(column), q))),
        // With IN, PostgreSQL expects so few rows that it compares every problem with every count.
        state && eb(stateOf(project), "not in", otherStates),
      ),
    );
}

/** One page of the error groups or findings that had failures in the range, most conversations first, but for `rankedLast`. */
export async function listProblems(
  db: Reader,
  filter: Filter,
  kind: Kind,
  rankedLast: string[] = [],
): Promise<{ problems: CountedProblem[]; next: string | null }> {
  const { project, limit } = filter;
  const offset = offsetOf(filter.cursor);
  const ranking = sql`${oneIf(isIn(eb.ref("p.id"), rankedLast))}, conversations DESC, failures DESC, p.id`;
  const page = matchingProblems(db, filter, kind)
    .select(["p.id", "p.kind", "p.tool", "p.class", "p.template", "p.cause", "p.path"])
    .select(["n.failures", "n.conversations", "n.turns", "n.tokens", "n.followed", "n.recovered"])
    .select(stateOf(project).as("state"))
    .orderBy(ranking)
    .limit(limit + 1)
    .offset(offset);
  // Outside the page's query, so that the times are looked up only for its rows.
  const rows = await db
    .selectFrom(page.as("p"))
    .selectAll("p")
    .select([
      failuresOfProblem(project)
        .select(({ fn }) => fn.min("own.at").as("at"))
        .as("firstSeen"),
      failuresOfProblem(project)
        .select(({ fn }) => fn.max("own.at").as("at"))
        .as("lastSeen"),
    ])
    .orderBy(ranking)
    .execute();
  return {
    problems: rows.slice(0, limit).map((row) => ({
      ...row,
      firstSeen: formatTime(row.firstSeen ?? 0),
      lastSeen: formatTime(row.lastSeen ?? 0),
    })),
    next: rows.length > limit ? cursorAfter(offset + limit) : null,
  };
}

export const countProblems = (db: Reader, scope: Scope, kind: Kind): Promise<number> =>
  countRows(matchingProblems(db, scope, kind));

const NO_FAILURES = { failures: 0, conversations: 0, turns: 0, tokens: 0, followed: 0, recovered: 0 };

/**
 * One group or finding, and the scope to take its examples from. One with no failures in the scope
 * has counts of zero and examples from all time, so that a link to it always shows something.
 */
export async function oneProblem(
  db: Reader,
  { project, from, to, conversation, model, release, environment }: Scope,
  kind: Kind,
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
