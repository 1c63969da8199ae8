import type { ToolSeries } from "../../api/charts";
import type { Scope } from "../../api/filters";
import { groupBy, sumOf } from "../../core/collections";
import type { Reader } from "../db/database";
import type { Span } from "../time-buckets";
import { tally } from "./tally";

const NAMED_TOOLS = 3;

/** Loops and retries over time, for the same few tools in both, and for the rest together. */
export async function toolSeries(
  db: Reader,
  scope: Scope,
  spans: Span[],
): Promise<Record<"loops" | "retries", ToolSeries>> {
  const metrics = ["loops", "retries"] as const;
  const cells = await tally(db, scope, { by: ["tool", "span"], metrics, spans });

  type Metric = (typeof metrics)[number];
  const sum = (some: typeof cells, metric: Metric): number => sumOf(some, (cell) => cell[metric]);
  const ranked = [...groupBy(cells, ({ tool }) => tool)]
    .filter(([, some]) => sum(some, "retries") > 0 || sum(some, "loops") > 0)
    .sort(([, a], [, b]) => sum(b, "loops") - sum(a, "loops") || sum(b, "retries") - sum(a, "retries"));
  const others = ranked.slice(NAMED_TOOLS).flatMap(([, some]) => some);

  function seriesOf(metric: Metric): ToolSeries {
    const overTime = (some: typeof cells): number[] => {
      const bySpan = groupBy(some, ({ span }) => span);
      return spans.map((_span, index) => sum(bySpan.get(index) ?? [], metric));
    };
    return [
      ...ranked.slice(0, NAMED_TOOLS).map(([tool, some]) => ({ tool, values: overTime(some) })),
      ...(others.length > 0 ? [{ tool: null, values: overTime(others) }] : []),
    ];
  }
  return { loops: seriesOf("loops"), retries: seriesOf("retries") };
}
