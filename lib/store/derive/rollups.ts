import { group, sum } from "d3-array";
import sql from "sql-template-tag";
import type { FailureClass } from "../../core/classes";
import { DAY, MINUTE } from "../../core/durations";
import { hashOf } from "../../core/ids";
import type { CallFacts } from "../call-row";
import { adding } from "../db/bulk";
import type { Table } from "../db/table";
import type { Transaction } from "../db/database";
import { LATENCY_BINS, latencyBinOf, type LatencyColumn } from "../latency";
import { ALL_TIME, bucketOf, ROLLUP_WIDTHS } from "../time-buckets";
import type { Change, Verdict } from "./verdict";

/** The `tool` of the rows that count all of a project's tools together. */
export const ALL_TOOLS = "";

const COUNTS = ["calls", "flagged", "schemaErrors", "retries", "silentRetries", "loops"] as const;
type Counter = (typeof COUNTS)[number] | LatencyColumn;
const COUNTERS: Counter[] = [...COUNTS, ...LATENCY_BINS.map(({ column }) => column)];

interface Series extends Pick<CallFacts, "tool" | "model" | "release" | "environment" | "atEstimated"> {
  class: FailureClass | null;
  width: number;
  bucket: number;
  /** A hash of the class, model, release, environment and `atEstimated`, which keeps the key short. */
  variant: string;
}

export type RollupRow = Series & Record<Counter, number>;

const ROLLUPS: Table<RollupRow> = {
  name: "rollups",
  key: ["tool", "width", "bucket", "variant"],
  columns: {
    tool: "TEXT",
    width: "BIGINT",
    bucket: "BIGINT",
    variant: "TEXT",
    class: "TEXT",
    model: "TEXT",
    release: "TEXT",
    environment: "TEXT",
    atEstimated: "BOOLEAN",
    ...(Object.fromEntries(COUNTERS.map((counter) => [counter, "BIGINT"])) as Record<Counter, "BIGINT">),
  },
};

/** Adds what one call counts for. queries/tally.ts says the same of raw rows, in SQL. */
function count(rows: RollupRow[], call: CallFacts, verdict: Verdict, sign: 1 | -1): void {
  const bin = call.durationMs === null ? undefined : LATENCY_BINS[latencyBinOf(call.durationMs)]!.column;
  for (const row of rows) {
    row.calls += sign;
    if (call.isError) row.flagged += sign;
    if (verdict.violations !== null) row.schemaErrors += sign;
    if (verdict.isRetry) row.retries += sign;
    if (verdict.startsLoop) row.loops += sign;
    if (call.attempts !== null && call.attempts > 1) row.silentRetries += sign * (call.attempts - 1);
    if (bin) row[bin]! += sign;
  }
}

// The spread makes it an object of fixed shape, which V8 copies many times as fast.
const EMPTY_ROW = {
  ...Object.fromEntries(Object.keys(ROLLUPS.columns).map((column) => [column, 0])),
} as unknown as RollupRow;

const FINEST = ROLLUP_WIDTHS.at(-1)!;

/** Calls that follow each other often count in the same rollups. */
const sharesRollups = (a: CallFacts, b: CallFacts): boolean =>
  a.tool === b.tool &&
  a.model === b.model &&
  a.release === b.release &&
  a.environment === b.environment &&
  a.atEstimated === b.atEstimated &&
  bucketOf(a.at, FINEST) === bucketOf(b.at, FINEST);

/** What the changes add to each rollup. */
function rollupsOf(changes: Change[]): RollupRow[] {
  const rows: RollupRow[] = [];
  const variants = new Map<string, { blank: RollupRow; byTool: Map<string, Map<number, RollupRow>> }>();

  function rowsFor(call: CallFacts, failureClass: FailureClass | null): RollupRow[] {
    const { model, release, environment, atEstimated } = call;
    const traits = JSON.stringify([failureClass, model, release, environment, atEstimated]);
    if (!variants.has(traits)) {
      const variant = hashOf(traits).slice(0, 16);
      const series = { variant, class: failureClass, model, release, environment, atEstimated };
      variants.set(traits, { blank: { ...EMPTY_ROW, ...series }, byTool: new Map() });
    }
    const { blank, byTool } = variants.get(traits)!;
    const found: RollupRow[] = [];
    for (const tool of [call.tool, ALL_TOOLS]) {
      const byTime = byTool.get(tool) ?? new Map<number, RollupRow>();
      byTool.set(tool, byTime);
      ROLLUP_WIDTHS.forEach((width, level) => {
        const bucket = bucketOf(call.at, width);
        // Buckets lie more minutes apart than there are widths.
        const key = bucket / MINUTE + level;
        let row = byTime.get(key);
        if (!row) {
          byTime.set(key, (row = { ...blank, tool, width, bucket }));
          rows.push(row);
        }
        found.push(row);
      });
    }
    return found;
  }

  let last: { call: CallFacts; rows: RollupRow[] } | undefined;
  function add(call: CallFacts, verdict: Verdict, sign: 1 | -1): void {
    if (last?.rows[0]!.class !== verdict.class || !sharesRollups(last.call, call))
      last = { call, rows: rowsFor(call, verdict.class) };
    count(last.rows, call, verdict, sign);
  }

  for (const { call, before, after } of changes) {
    if (before) add(call, before, -1);
    if (after) add(call, after, 1);
  }
  return rows.filter((row) => row.calls !== 0 || COUNTERS.some((counter) => row[counter] !== 0));
}

/** Rollups before `frozenBefore` stay as they are, since the calls that they count are being deleted. */
export async function updateRollups(
  tx: Transaction,
  project: string,
  changes: Change[],
  frozenBefore: number,
): Promise<void> {
  const rows = rollupsOf(changes.filter(({ call }) => call.at >= frozenBefore));
  await tx.insert(ROLLUPS, project, rows, adding(ROLLUPS, COUNTERS));
}

/** Takes what deleted rollups counted out of those of all time. */
export async function takeFromTotals(tx: Transaction, project: string, deleted: RollupRow[]): Promise<void> {
  const days = deleted.filter(({ width }) => width === DAY);
  if (days.length === 0) return;
  const rows = [...group(days, ({ variant, tool }) => variant + tool).values()].map((series) => {
    const total: RollupRow = { ...series[0]!, width: ALL_TIME, bucket: 0 };
    for (const counter of COUNTERS) total[counter] = -sum(series, (day) => day[counter]!);
    return total;
  });
  await tx.insert(ROLLUPS, project, rows, adding(ROLLUPS, COUNTERS));
  await tx.execute(sql`DELETE FROM rollups WHERE project = ${project} AND width = ${ALL_TIME} AND calls = 0`);
}
