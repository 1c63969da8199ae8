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

type RollupRow = Series & Partial<Record<Counter, number>>;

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

/** What one call adds to each of `COUNTS`. queries/tally.ts says the same of raw rows, in SQL. */
function countsOf(call: CallFacts, verdict: Verdict): number[] {
  const silentRetries = Math.max((call.attempts ?? 1) - 1, 0);
  return [
    1,
    call.isError,
    verdict.violations !== null,
    verdict.isRetry,
    silentRetries,
    verdict.startsLoop,
  ].map(Number);
}

export async function updateRollups(tx: Transaction, project: string, changes: Change[]): Promise<void> {
  const variants = new Map<string, string>();
  const cells = new Map<string, { series: Series; counts: number[] }>();

  function add(call: CallFacts, verdict: Verdict, sign: 1 | -1): void {
    const { model, release, environment, atEstimated } = call;
    const traits = JSON.stringify([verdict.class, model, release, environment, atEstimated]);
    let variant = variants.get(traits);
    if (!variant) variants.set(traits, (variant = hashOf(traits).slice(0, 16)));
    const counts = countsOf(call, verdict);
    const bin = call.durationMs === null ? undefined : COUNTS.length + latencyBinOf(call.durationMs);
    for (const tool of [call.tool, ALL_TOOLS]) {
      for (const width of ROLLUP_WIDTHS) {
        const bucket = bucketOf(call.at, width);
        const key = `${variant} ${width} ${bucket} ${tool}`;
        let cell = cells.get(key);
        if (!cell) {
          const series = {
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
          cells.set(key, (cell = { series, counts: COUNTERS.map(() => 0) }));
        }
        const sums = cell.counts;
        counts.forEach((count, index) => (sums[index] = (sums[index] ?? 0) + sign * count));
        if (bin !== undefined) sums[bin] = (sums[bin] ?? 0) + sign;
      }
    }
  }

  for (const { call, before, after } of changes) {
    if (before) add(call, before, -1);
    add(call, after, 1);
  }
  const rows = [...cells.values()]
    .filter(({ counts }) => counts.some(Boolean))
    .map(({ series, counts }) => {
      const row = series as RollupRow;
      COUNTERS.forEach((counter, index) => (row[counter] = counts[index]));
      return row;
    });
  if (rows.length > 0) await tx.execute(addition(tx.engine, ROLLUPS, project, rows, COUNTERS));
}
