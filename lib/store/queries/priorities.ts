import sql from "sql-template-tag";
import { SLICE_DIMENSIONS } from "../../api/charts";
import type { Filter } from "../../api/filters";
import type { LoopingTool, Priority } from "../../api/priorities";
import type { Group } from "../../api/problems";
import { isFault } from "../../core/classes";
import { all, equals, total, within } from "../db/clauses";
import type { Reader } from "../db/database";
import { fixedFindings } from "./fixed-findings";
import { assembleFinding } from "./list-findings";
import { listGroups } from "./list-groups";
import { listProblems, type CountedProblem } from "./list-problems";

/** Findings, looping tools and error groups, by the conversations that they affect. */
export async function priorities(db: Reader, filter: Filter): Promise<Priority[]> {
  const unresolved = { ...filter, state: "unresolved" } as const;
  const [findings, looping, { groups }] = await Promise.all([
    (filter.blame ?? "input") === "input" ? unfixedFindings(db, unresolved) : [],
    filter.blame ? [] : loopingTools(db, filter),
    listGroups(db, { ...unresolved, limit: 8 * filter.limit }),
  ]);
  // Evidence takes several queries, so it is read only for those that lead.
  const candidates: Candidate[] = [
    ...findings.map((problem) => ({
      conversations: problem.conversations,
      load: async () => (await assembleFinding(db, filter, problem, new Map())).finding,
    })),
    ...looping.map((tool) => ({ conversations: tool.conversations, load: async () => tool })),
    ...groups
      .filter((group) => isFault(group.class))
      .map((group) => ({
        conversations: group.conversations,
        load: async () => ((await isExplained(db, filter.project, group)) ? undefined : group),
      })),
  ].sort((a, b) => b.conversations - a.conversations);

  const leading: Priority[] = [];
  while (leading.length < filter.limit && candidates.length > 0) {
    const next = candidates.splice(0, filter.limit - leading.length);
    for (const priority of await Promise.all(next.map(({ load }) => load())))
      if (priority) leading.push(priority);
  }
  return leading;
}

interface Candidate {
  conversations: number;
  /** Gives nothing if it is not to be listed after all. */
  load(): Promise<Priority | undefined>;
}

async function unfixedFindings(db: Reader, filter: Filter): Promise<CountedProblem[]> {
  const fixed = await fixedFindings(db, filter);
  const { problems } = await listProblems(db, filter, "finding", [...fixed.keys()]);
  return problems.filter(({ id }) => !fixed.has(id));
}

const SAMPLE = 100;

/** Whether findings cover most of a group's latest failures, so that listing it would say the same twice. */
async function isExplained(db: Reader, project: string, group: Group): Promise<boolean> {
  const [counts] = await db.query<{ sampled: number; explained: number }>(sql`
    SELECT count(*) AS sampled, ${total("x.explained")} AS explained FROM (
      SELECT CASE WHEN EXISTS (
        SELECT 1 FROM problem_calls o WHERE o.project = g.project AND o.id = g.id AND o.problem <> g.problem
      ) THEN 1 ELSE 0 END AS explained
      FROM problem_calls g WHERE g.project = ${project} AND g.problem = ${group.id} ORDER BY g.at DESC LIMIT ${SAMPLE}
    ) x`);
  return counts !== undefined && 2 * counts.explained > counts.sampled;
}

function loopingTools(db: Reader, filter: Filter): Promise<LoopingTool[]> {
  const slices = SLICE_DIMENSIONS.filter((name) => filter[name] !== undefined).map((name) =>
    equals(`c.${name}`, filter[name]),
  );
  const where = all(
    sql`r.project = ${filter.project} AND r.is_loop = ${true}`,
    within("r.started_at", filter),
    slices.length > 0 &&
      sql`EXISTS (SELECT 1 FROM calls c WHERE c.project = r.project AND c.id = r.last_fault_id AND ${all(...slices)})`,
  );
  return db.query(sql`
    SELECT r.tool, count(*) AS loops, count(DISTINCT r.conversation) AS conversations,
      ${total("r.turns")} AS turns, ${total("r.tokens")} AS tokens
    FROM runs r WHERE ${where} GROUP BY r.tool ORDER BY conversations DESC, r.tool LIMIT ${filter.limit}`);
}
