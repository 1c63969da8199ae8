import sql, { raw } from "sql-template-tag";
import { FACT_COLUMNS, type CallFacts } from "../call-row";
import { rowsOf } from "../db/bulk";
import type { Reader } from "../db/database";
import { snakeCase } from "../db/table";
import { END_OF_TIME } from "../../core/time";
import { NO_VERDICT, type Verdict } from "./verdict";

/** A stretch of one conversation's calls of one tool, both ends included. */
export interface ThreadWindow {
  conversation: string;
  tool: string;
  fromAt: number;
  fromSeq: number;
  toAt: number;
  toSeq: number;
}

export type StoredCall = CallFacts & Verdict;

const WHOLE = { fromAt: -1, fromSeq: 0, toAt: END_OF_TIME + 1, toSeq: 0 };
/** How many successes a window reaches past the calls that changed. One would do if turns never overlapped. */
const MARGIN = 20;

export function wholeThread({ conversation, tool }: CallFacts): ThreadWindow {
  return { conversation, tool, ...WHOLE };
}

/** A success ends every run, so a change to the calls from `first` to `last` stays inside this window. */
export async function windowAround(
  db: Reader,
  project: string,
  first: CallFacts,
  last: CallFacts,
): Promise<ThreadWindow> {
  const successPast = async (call: CallFacts, side: "<" | ">") => {
    const direction = raw(side === "<" ? "DESC" : "ASC");
    const [row] = await db.query<{ at: number; seq: number }>(sql`
      SELECT at, seq FROM calls
      WHERE project = ${project} AND conversation = ${call.conversation} AND tool = ${call.tool}
        AND (at, seq) ${raw(side)} (${call.at}, ${call.seq})
        AND NOT is_error AND sender_class IS NULL AND (turn IS NULL OR turn <> ${call.turn ?? ""})
      ORDER BY at ${direction}, seq ${direction} LIMIT 1 OFFSET ${MARGIN}`);
    return row;
  };
  const before = await successPast(first, "<");
  const after = await successPast(last, ">");
  return {
    ...wholeThread(first),
    ...(before && { fromAt: before.at, fromSeq: before.seq }),
    ...(after && { toAt: after.at, toSeq: after.seq }),
  };
}

export const isCutAtStart = (window: ThreadWindow): boolean => window.fromAt !== WHOLE.fromAt;
export const isCutAtEnd = (window: ThreadWindow): boolean => window.toAt !== WHOLE.toAt;

const STORED_COLUMNS = [
  ...Object.keys(FACT_COLUMNS).map((key) => `c.${snakeCase(key)}`),
  ...Object.keys(NO_VERDICT).map((key) => `v.${snakeCase(key)}`),
].join(", ");

export async function loadWindows(
  db: Reader,
  project: string,
  windows: ThreadWindow[],
): Promise<StoredCall[]> {
  if (windows.length === 0) return [];
  const columns = {
    conversation: "TEXT",
    tool: "TEXT",
    fromAt: "BIGINT",
    fromSeq: "BIGINT",
    toAt: "BIGINT",
    toSeq: "BIGINT",
  } as const;
  // Given `tool =`, PostgreSQL may go through all of a tool's calls until it has statistics.
  const calls = await db.query<StoredCall>(sql`
    SELECT ${raw(STORED_COLUMNS)}
    FROM ${rowsOf<ThreadWindow>(db.engine, columns, windows)} w CROSS JOIN calls c
    LEFT JOIN verdicts v ON v.project = c.project AND v.id = c.id
    WHERE c.project = ${project} AND c.conversation = w.conversation
      AND (c.tool, c.at, c.seq) >= (w.tool, w.from_at, w.from_seq) AND (c.tool, c.at, c.seq) <= (w.tool, w.to_at, w.to_seq)`);
  for (const call of calls) {
    // A call with no verdict has nulls for these.
    call.isRetry ??= false;
    call.startsLoop ??= false;
    call.nextWorked ??= false;
  }
  return calls;
}
