import { sum } from "d3-array";
import {
  failureShare,
  type Bucket,
  type RateBasis,
  type SeriesPoint,
  type ToolSeries,
} from "@/lib/api/charts";
import type { Counts } from "@/lib/api/tools";
import { blameOf, BLAMES, FAILURE_CLASSES, isFault, type FailureClass } from "@/lib/core/classes";
import { blameFill, classFill } from "./fills";

export interface Series {
  label: string;
  fill: string;
  /** One for each bucket. */
  values: number[];
  /** The filter that a click on its name adds. */
  filter?: { name: "class" | "blame" | "tool"; value: string };
}

export interface ChartData {
  buckets: Bucket[];
  series: Series[];
  /** Set for a chart of rates: the calls in each bucket, which the values are shown as shares of. */
  calls?: number[];
}

export const bucketsOf = (points: Bucket[]): Bucket[] =>
  points.map(({ from, to, isPartial }) => ({ from, to, isPartial }));

const COUNTS = {
  calls: { label: "Calls", fill: "var(--color-traffic)" },
  loops: { label: "Loops", fill: "var(--color-retry)" },
  retries: { label: "By the model", fill: "var(--color-retry)" },
  silentRetries: { label: "Silent, by the dispatcher", fill: "var(--color-silent)" },
  schemaErrors: { label: "Schema errors", fill: blameFill("input") },
} satisfies Partial<Record<keyof Counts, object>>;

export function countChart(points: SeriesPoint[], ...counts: (keyof typeof COUNTS)[]): ChartData {
  return {
    buckets: bucketsOf(points),
    series: counts.map((count) => ({ ...COUNTS[count], values: points.map((point) => point[count]) })),
  };
}

/** The failure rate, stacked by class or by blame. */
export function rateChart(points: SeriesPoint[], basis: RateBasis, by: "class" | "blame"): ChartData {
  const counted = (point: SeriesPoint, name: FailureClass): number => {
    const { failures = 0, flagged = 0 } = point.classes[name] ?? {};
    return basis === "flagged" ? flagged : isFault(name) ? failures : 0;
  };
  const stacks =
    by === "class"
      ? FAILURE_CLASSES.map((name) => ({ label: name, fill: classFill(name), classes: [name] }))
      : BLAMES.map((blame) => ({
          label: blame,
          fill: blameFill(blame),
          classes: FAILURE_CLASSES.filter((name) => blameOf(name) === blame),
        }));
  const series = stacks.map(({ label, fill, classes }): Series => ({
    label,
    fill,
    values: points.map((point) => sum(classes, (name) => counted(point, name))),
    filter: { name: by, value: label },
  }));
  return {
    buckets: bucketsOf(points),
    series: series.filter(({ values }) => values.some(Boolean)),
    calls: points.map((point) => failureShare(point, basis).trials),
  };
}

/** Shades of one hue, since the other colours mean blames. */
const TOOL_FILLS = [100, 68, 42].map(
  (share) => `color-mix(in oklab, var(--color-retry) ${share}%, var(--color-card))`,
);

export function toolChart(buckets: Bucket[], tools: ToolSeries): ChartData {
  const series = tools.map(({ tool, values }, index): Series =>
    tool === null
      ? { label: "other tools", fill: COUNTS.calls.fill, values }
      : {
          label: tool,
          fill: TOOL_FILLS[index] ?? COUNTS.calls.fill,
          values,
          filter: { name: "tool", value: tool },
        },
  );
  return { buckets, series: series.filter(({ values }) => values.some(Boolean)) };
}
