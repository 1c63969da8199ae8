import sql, { raw } from "sql-template-tag";
import type { Cause } from "../../core/causes";
import { FAILURE_CLASSES, isFault } from "../../core/classes";
import type { Proportion } from "../../core/statistics";
import { oneOf, total, within } from "../db/clauses";
import type { Reader } from "../db/database";
import type { Span } from "../time-buckets";

// What alert rules read. Calls whose times are estimated never count.

/** The tools with retries in at least `least` conversations. */
export async function retriedTools(
  db: Reader,
  project: string,
  span: Span,
  least: number,
): Promise<string[]> {
  const rows = await db.query<{ tool: string }>(sql`
    SELECT tool FROM verdicts WHERE project = ${project} AND ${within("at", span)} AND is_retry
    GROUP BY tool HAVING count(DISTINCT conversation) >= ${least}`);
  return rows.map(({ tool }) => tool);
}

export interface RetrySample {
  /** The most calls to read, from the span's start or from its end. */
  most: number;
  end: "oldest" | "newest";
  /** A conversation counts once in each stretch of this length, from the span's start. */
  width: number;
}

/** Of the conversations that called a tool, those that retried it. */
export async function retryingConversations(
  db: Reader,
  project: string,
  tool: string,
  span: Span,
  { most, end, width }: RetrySample,
): Promise<Proportion> {
  const [counts] = await db.query<Proportion>(sql`
    SELECT ${total("retried")} AS hits, count(*) AS trials FROM (
      SELECT max(CASE WHEN v.is_retry THEN 1 ELSE 0 END) AS retried FROM (
        SELECT id, conversation, at_estimated, at - (at - ${span.from}) % ${width} AS stretch FROM calls
        WHERE project = ${project} AND tool = ${tool} AND ${within("at", span)}
        ORDER BY at ${raw(end === "oldest" ? "ASC" : "DESC")} LIMIT ${most}
      ) c LEFT JOIN verdicts v ON v.project = ${project} AND v.id = c.id
      WHERE NOT c.at_estimated GROUP BY c.conversation, c.stretch
    ) conversations`);
  return counts ?? { hits: 0, trials: 0 };
}

const FAULTS = FAILURE_CLASSES.filter(isFault);
const LATEST_FAULTS = 1_000;

/** The template of the commonest error among a tool's latest faults. */
export async function commonestError(
  db: Reader,
  project: string,
  tool: string,
  span: Span,
): Promise<string | null> {
  const [row] = await db.query<{ template: string }>(sql`
    SELECT p.template FROM (
      SELECT group_id FROM verdicts
      WHERE project = ${project} AND tool = ${tool} AND ${within("at", span)} AND ${oneOf("(class || '')", FAULTS)}
      ORDER BY at DESC LIMIT ${LATEST_FAULTS}
    ) v CROSS JOIN problems p WHERE p.project = ${project} AND p.id = v.group_id
    GROUP BY p.template ORDER BY count(*) DESC, p.template LIMIT 1`);
  return row?.template ?? null;
}

/** The loops of at least `turns` that had a fault in the span and began after `begunAfter`, longest first. */
export function longLoops(db: Reader, project: string, span: Span, turns: number, begunAfter: number) {
  return db.query<{ id: string; tool: string; turns: number }>(sql`
    SELECT id, tool, turns FROM runs
    WHERE project = ${project} AND is_loop = ${true} AND started_at >= ${begunAfter}
      AND ${within("last_fault_at", span)} AND turns >= ${turns} AND NOT at_estimated
    ORDER BY turns DESC, id LIMIT 1000`);
}

export interface RecentFinding {
  id: string;
  tool: string;
  cause: Cause;
  path: string;
  firstAt: number;
  /** When a user resolved it, if it has come back since. */
  resolvedAt: number | null;
  /** When the rule last fired for it. */
  firedAt: number | null;
}

/** The findings that had a failure in the span, and are neither muted nor resolved. */
export function recentFindings(
  db: Reader,
  project: string,
  span: Span,
  rule: string,
): Promise<RecentFinding[]> {
  const ofProblem = sql`pc.project = p.project AND pc.problem = p.id`;
  return db.query(sql`
    SELECT p.id, p.tool, p.cause, p.path,
      (SELECT min(pc.at) FROM problem_calls pc WHERE ${ofProblem}) AS first_at,
      CASE WHEN t.state = 'resolved' THEN t.changed_at END AS resolved_at,
      (SELECT max(a.fired_at) FROM alerts a WHERE a.project = p.project AND a.rule = ${rule} AND a.subject = p.id) AS fired_at
    FROM problems p LEFT JOIN triage t ON t.project = p.project AND t.problem = p.id
    WHERE p.project = ${project} AND p.kind = 'finding' AND coalesce(t.state, 'open') <> 'muted' AND EXISTS (
      SELECT 1 FROM problem_calls pc CROSS JOIN calls c
      WHERE ${ofProblem} AND ${within("pc.at", span)} AND (t.state IS NULL OR t.state = 'open' OR pc.at > t.changed_at)
        AND c.project = pc.project AND c.id = pc.id AND NOT c.at_estimated)`);
}

/** When the project last got a new call, and the time of each tool's latest. */
export async function lastData(db: Reader, project: string) {
  const [received] = await db.query<{ receivedAt: number }>(
    sql`SELECT received_at FROM projects WHERE name = ${project}`,
  );
  const tools = await db.query<{ name: string; lastAt: number }>(
    sql`SELECT name, last_at FROM tools WHERE project = ${project}`,
  );
  return { receivedAt: received?.receivedAt ?? 0, tools };
}
