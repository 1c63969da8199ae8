import type { Row } from "./db/database";

export type LatencyColumn = Extract<keyof Row<"rollups">, `d${number}`>;

/**
 * Durations are kept as a histogram, because percentiles do not add up across buckets.
 * Bin 0 holds durations under 2 ms, each later bin is twice as wide, and the last has no end.
 */
export const LATENCY_BINS = Array.from({ length: 20 }, (_unused, bin) => ({
  column: `d${bin}` as LatencyColumn,
  from: bin === 0 ? 0 : 2 ** bin,
  to: bin === 19 ? undefined : 2 ** (bin + 1),
}));

export function latencyBinOf(durationMs: number): number {
  return Math.min(Math.floor(Math.log2(Math.max(durationMs, 1))), LATENCY_BINS.length - 1);
}

/** An estimate that lies in the same bin as the true value, or null if no duration was recorded. */
export function percentile(histogram: Partial<Record<LatencyColumn, number>>, share: number): number | null {
  let rank = share * LATENCY_BINS.reduce((sum, { column }) => sum + (histogram[column] ?? 0), 0);
  for (const { column, from } of LATENCY_BINS) {
    const calls = histogram[column] ?? 0;
    if (calls > 0 && rank <= calls) return Math.round(Math.max(from, 1) * 2 ** (rank / calls));
    rank -= calls;
  }
  return null;
}
