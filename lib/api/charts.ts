import type { FailureClass } from "../core/classes";
import type { Proportion } from "../core/statistics";
import type { Counts, ToolSummary } from "./tools";

/** One bar of a chart. Times are epoch milliseconds. */
export interface Bucket {
  from: number;
  to: number;
  /** Whether it reaches past the present, so that its counts will still grow. */
  isPartial: boolean;
}

export interface SeriesPoint extends Bucket, Counts {
  /** Failures by class, and the flagged ones among them. */
  classes: Partial<Record<FailureClass, { failures: number; flagged: number }>>;
}

/** What a failure rate counts: faults, or the raw `is_error` flag. */
export type RateBasis = "faults" | "flagged";

export type RateCounts<Basis extends RateBasis> = Pick<Counts, "calls" | "blocked" | Basis>;

/** What a failure rate is made of. A blocked call never ran, so it says nothing of the tool, but it has the flag. */
export function failureShare<Basis extends RateBasis>(counts: RateCounts<Basis>, basis: Basis): Proportion {
  return { hits: counts[basis], trials: counts.calls - (basis === "faults" ? counts.blocked : 0) };
}

export interface ToolRow extends ToolSummary {
  /** The failure rate in each of a few equal stretches of the range; null where there was no call. */
  sparkline: (number | null)[];
  previous?: RateCounts<RateBasis>;
  /** Set when the rate has clearly risen and stayed up. */
  rise?: { since: number; before: number; after: number };
}

export interface Activity {
  totals: Counts;
  /** The range of the same length just before, if it has any calls. */
  previous?: Counts;
  series: SeriesPoint[];
}

/** A tool's figures for one model, release or environment. `value` is null where none was recorded. */
export interface Slice extends Omit<ToolSummary, "name"> {
  value: string | null;
  firstAt: number;
}

export const SLICE_DIMENSIONS = ["release", "model", "environment"] as const;
export type SliceDimension = (typeof SLICE_DIMENSIONS)[number];

/** A moment to point out on a chart. */
export interface ChartMark {
  kind: "version" | "alert";
  at: number;
  label: string;
}

/** One count of a few tools over time. `tool` is null for all the others together. */
export type ToolSeries = { tool: string | null; values: number[] }[];
