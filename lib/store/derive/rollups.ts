import type { FailureClass } from "../../core/classes";
import { hashOf } from "../../core/ids";
import type { CallFacts } from "../call-row";
import { addition, type Table } from "../db/bulk";
import type { Transaction } from "../db/database";
import { LATENCY_BINS, latencyBinOf, type LatencyColumn } from "../latency";
import { bucketOf, ROLLUP_WIDTHS } from "../time-buckets";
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

type RollupRow = Series & Record<Counter, number>;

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

/** What one call adds, where that is not zero. queries/tally.ts says the same of raw rows, in SQL. */
function countsOf(call: CallFacts, verdict: Verdict): [Counter, number][] {
  const counts: [Counter, number][] = [["calls", 1]];
  if (call.isError) counts.push(["flagged", 1]);
  if (verdict.violations !== null) counts.push(["schemaErrors", 1]);
  if (verdict.isRetry) counts.push(["retries", 1]);
  if (verdict.startsLoop) counts.push(["loops", 1]);
  if (call.attempts !== null && call.attempts > 1) counts.push(["silentRetries", call.attempts - 1]);
  if (call.durationMs !== null) counts.push([LATENCY_BINS[latencyBinOf(call.durationMs)]!.column, 1]);
  return counts;
}

const EMPTY_ROW = Object.fromEntries(
  Object.keys(ROLLUPS.columns).map((column) => [column, 0]),
) as unknown as RollupRow;

export async function updateRollups(tx: Transaction, project: string, changes: Change[]): Promise<void> {
  const variants = new Map<string, string>();
  const rows = new Map<string, RollupRow>();

  function add(call: CallFacts, verdict: Verdict, sign: 1 | -1): void {
    const { model, release, environment, atEstimated } = call;
    const traits = JSON.stringify([verdict.class, model, release, environment, atEstimated]);
    let variant = variants.get(traits);
    if (!variant) variants.set(traits, (variant = hashOf(traits).slice(0, 16)));
    const counts = countsOf(call, verdict);
    for (const tool of [call.tool, ALL_TOOLS]) {
      for (const width of ROLLUP_WIDTHS) {
        const bucket = bucketOf(call.at, width);
        const key = `${variant} ${width} ${bucket / width} ${tool}`;
        let row = rows.get(key);
        if (!row) {
          row = {
            ...EMPTY_ROW,
            tool,
            width,
            bucket,
            variant,
            class: verdict.class,
            model,
            release,
            environment,
            atEstimated,
          };
          rows.set(key, row);
        }
        for (const [counter, count] of counts) row[counter] += sign * count;
      }
    }
  }

  for (const { call, before, after } of changes) {
    if (before) add(call, before, -1);
    add(call, after, 1);
  }
  const changed = [...rows.values()].filter((row) => COUNTERS.some((counter) => row[counter] !== 0));
  if (changed.length > 0) await tx.execute(addition(tx.engine, ROLLUPS, project, changed, COUNTERS));
}
