import { group } from "d3-array";
import sql, { type Sql } from "sql-template-tag";
import type { Filter } from "../../api/filters";
import type { Loop, LoopEnding } from "../../api/loops";
import type { FailureClass } from "../../core/classes";
import { MINUTE } from "../../core/durations";
import { effectOfCall } from "../../core/runs";
import { formatTime } from "../../core/time";
import { rowsOf } from "../db/bulk";
import { all, contains, equals, oneOf, within } from "../db/clauses";
import type { Reader } from "../db/database";
import type { RunRow } from "../derive/thread";
import { cursorAt, positionOf } from "./cursor";
import { classesIn } from "./tally";

/** A loop with no call for this long is no longer going. */
const IDLE = 10 * MINUTE;

interface LoopRow extends RunRow {
  class: FailureClass;
  message: string | null;
  switchedTo: string | null;
}

interface Member {
  runId: string;
  toolUseId: string;
  class: FailureClass;
  turn: string | null;
}

/** One page of the loops that began in the range, newest first. Other filters apply to a loop's last fault. */
export async function listLoops(
  db: Reader,
  filter: Filter,
  now: number,
): Promise<{ loops: Loop[]; next: string | null }> {
  const after = positionOf(filter.cursor);
  const classes = classesIn(filter);
  const where = all(
    equals("r.tool", filter.tool),
    equals("r.conversation", filter.conversation),
    within("r.started_at", filter),
    after && sql`r.started_at <= ${after.at} AND (r.started_at, r.id) < (${after.at}, ${after.id})`,
    classes && oneOf("v.class", classes),
    equals("c.model", filter.model),
    equals("c.release", filter.release),
    equals("c.environment", filter.environment),
    filter.q !== undefined && contains("c.message", filter.q),
  );
  const found = await selectLoops(db, filter.project, where, filter.limit + 1, now);
  const loops = found.slice(0, filter.limit);
  const last = found.length > filter.limit ? loops.at(-1) : undefined;
  return { loops, next: last ? cursorAt({ at: Date.parse(last.startedAt), seq: 0, id: last.id }) : null };
}

/** `where` may name the run `r`, and its last fault `c` with its verdict `v`. */
export async function selectLoops(
  db: Reader,
  project: string,
  where: Sql,
  limit: number,
  now: number,
): Promise<Loop[]> {
  const rows = await db.query<LoopRow & { recoveryTurn: string | null }>(sql`
    SELECT r.*, v.class, c.message,
      (SELECT n.turn FROM calls n WHERE n.project = r.project AND n.id = r.recovery_id) AS recovery_turn,
      CASE WHEN r.recovery_id IS NULL THEN (
        SELECT n.tool FROM calls n
        WHERE n.project = r.project AND n.conversation = r.conversation AND n.tool <> r.tool
          AND (n.at + 0, n.seq) > (c.at, c.seq) AND (n.turn IS NULL OR c.turn IS NULL OR n.turn <> c.turn)
        ORDER BY n.at + 0, n.seq LIMIT 1) END AS switched_to
    FROM runs r CROSS JOIN calls c CROSS JOIN verdicts v
    WHERE r.project = ${project} AND r.is_loop = ${true} AND ${where}
      AND c.project = r.project AND c.id = r.last_fault_id AND v.project = c.project AND v.id = c.id
    ORDER BY r.started_at DESC, r.id DESC LIMIT ${limit}`);
  if (rows.length === 0) return [];
  const members = await db.query<Member>(sql`
    SELECT v.run_id, v.class, c.turn, coalesce(c.tool_use_id, c.id) AS tool_use_id
    FROM ${rowsOf(db.engine, { id: "TEXT" }, rows)} k CROSS JOIN verdicts v CROSS JOIN calls c
    WHERE v.project = ${project} AND v.run_id = k.id AND c.project = v.project AND c.id = v.id
    ORDER BY c.at, c.seq, c.id`);
  const byRun = group(members, ({ runId }) => runId);

  return rows.map((row): Loop => {
    const ending = endingOf(row, now);
    // A fault beside the recovery, in the same turn, is a retry but no part of the run.
    const isOfRun = (member: Member): boolean =>
      effectOfCall(member.class) === "fault" && (member.turn === null || member.turn !== row.recoveryTurn);
    return {
      id: row.id,
      kind: "retry",
      tool: row.tool,
      conversation: row.conversation,
      toolUseIds: (byRun.get(row.id) ?? []).filter(isOfRun).map(({ toolUseId }) => toolUseId),
      turns: row.turns,
      faults: row.faults,
      startedAt: formatTime(row.startedAt),
      durationMs: row.atEstimated ? null : Math.max(row.endedAt - row.startedAt, 0),
      tokens: row.tokens,
      ending,
      switchedTo: ending === "switched" ? (row.switchedTo ?? undefined) : undefined,
      class: row.class,
      message: row.message ?? undefined,
    };
  });
}

function endingOf(row: LoopRow, now: number): LoopEnding {
  if (row.recoveryId !== null) return "recovered";
  if (row.capped) return "capped";
  if (row.switchedTo !== null) return "switched";
  return !row.atEstimated && now - row.lastFaultAt < IDLE ? "ongoing" : "abandoned";
}
