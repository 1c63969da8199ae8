import sql, { raw, type Sql } from "sql-template-tag";
import type { CallPage } from "../../api/calls";
import type { Filter } from "../../api/filters";
import { pathOfField } from "../../core/pointer";
import { formatTime } from "../../core/time";
import { OTHER_TOOLS } from "../../core/tool-name";
import { all, contains, equals, oneOf, within } from "../db/clauses";
import type { Reader } from "../db/database";
import { cursorAt, positionOf, type Position } from "./cursor";
import { hasTool } from "./has-tool";
import { callsById, toJudged, WITH_VERDICT } from "./judged-calls";
import { classesIn } from "./tally";

/** How many calls one request looks through for a filter that has no index. */
export const SEARCH_REACH = 20_000;

/** One page of the matching calls, newest first. */
export async function listCalls(db: Reader, filter: Filter, reach = SEARCH_REACH): Promise<CallPage> {
  // A tool past the project's limit is stored as `(other)`, and found by the name that was sent.
  const isFolded = filter.tool !== undefined && !(await hasTool(db, filter.project, filter.tool));
  const { table, narrowing, time } = indexFor(filter, isFolded);
  const after = positionOf(filter.cursor);
  const candidates = all(
    sql`d.project = ${filter.project}`,
    narrowing,
    within(time, filter),
    after &&
      sql`(${raw(time)}, d.seq) <= (${after.at}, ${after.seq}) AND (d.at, d.seq, d.id) < (${after.at}, ${after.seq}, ${after.id})`,
  );
  const newestFirst = raw(`ORDER BY ${time} DESC, d.seq DESC, d.id DESC`);

  const [horizon] =
    isFolded || needsSearch(filter)
      ? await db.query<Position>(
          sql`SELECT d.at, d.seq, d.id FROM ${table} d WHERE ${candidates} ${newestFirst} LIMIT 1 OFFSET ${reach}`,
        )
      : [];
  const found = await db.query<Position>(sql`
    SELECT d.at, d.seq, d.id FROM ${table} d CROSS JOIN calls c ${WITH_VERDICT}
    WHERE ${all(
      candidates,
      sql`c.project = d.project AND c.id = d.id`,
      horizon &&
        sql`(${raw(time)}, d.seq) >= (${horizon.at}, ${horizon.seq}) AND (d.at, d.seq, d.id) >= (${horizon.at}, ${horizon.seq}, ${horizon.id})`,
      equals(isFolded ? "c.sent_tool" : "c.tool", filter.tool),
      matching(filter),
    )}
    ${newestFirst} LIMIT ${filter.limit + 1}`);

  const page = found.slice(0, filter.limit);
  const calls = (
    await callsById(
      db,
      filter.project,
      page.map(({ id }) => id),
    )
  ).map(toJudged);
  const last = found.length > filter.limit ? page.at(-1) : undefined;
  if (last) return { calls, next: cursorAt(last) };
  return horizon
    ? { calls, next: cursorAt(horizon), searchedBackTo: formatTime(horizon.at) }
    : { calls, next: null };
}

/** The table whose index gives the fewest candidates in order of time. */
function indexFor(filter: Filter, isFolded: boolean): { table: Sql; narrowing: Sql; time: string } {
  const ofTool = equals("d.tool", isFolded ? OTHER_TOOLS : filter.tool);
  if (filter.conversation !== undefined) {
    // The sum keeps the planner from walking the index of all calls by time.
    return {
      table: raw("calls"),
      narrowing: all(equals("d.conversation", filter.conversation), ofTool),
      time: "d.at + 0",
    };
  }
  if (filter.problem !== undefined) {
    return { table: raw("problem_calls"), narrowing: sql`d.problem = ${filter.problem}`, time: "d.at" };
  }
  if (filter.failed || filter.flagged || filter.field !== undefined || classesIn(filter)) {
    return { table: raw("verdicts"), narrowing: all(ofTool, equals("d.class", filter.class)), time: "d.at" };
  }
  return { table: raw("calls"), narrowing: all(ofTool), time: "d.at" };
}

function needsSearch({ q, field, model, release, environment }: Filter): boolean {
  return [q, field, model, release, environment].some((value) => value !== undefined);
}

function matching(filter: Filter): Sql {
  const { q, field, problem, failed } = filter;
  const classes = classesIn(filter);
  const inProblem = (which: Sql): Sql => sql`EXISTS (
    SELECT 1 FROM problem_calls pc JOIN problems p ON p.project = pc.project AND p.id = pc.problem
    WHERE pc.project = c.project AND pc.id = c.id AND ${which})`;
  return all(
    equals("c.is_error", filter.flagged),
    equals("c.model", filter.model),
    equals("c.release", filter.release),
    equals("c.environment", filter.environment),
    failed !== undefined && raw(`v.class IS ${failed ? "NOT NULL" : "NULL"}`),
    classes && oneOf("v.class", classes),
    problem !== undefined && inProblem(sql`p.id = ${problem}`),
    field !== undefined && inProblem(sql`p.path = ${pathOfField(field)}`),
    // Inputs are stored as JSON, where quotes and line breaks are escaped.
    q !== undefined &&
      sql`(${contains("c.message", q)} OR ${contains("c.input", q)} OR ${contains("c.input", JSON.stringify(q).slice(1, -1))})`,
  );
}
