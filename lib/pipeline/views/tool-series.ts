import { group, sum } from "d3-array";
import type { ToolSeries } from "../../api/charts";
import type { Scope } from "../../api/filters";
import type { Reader } from "../../store/db/database";
import type { Span } from "../../store/time-buckets";
import { tally } from "../../store/queries/tally";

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
  const total = (some: typeof cells, metric: Metric): number => sum(some, (cell) => cell[metric]);
  const ranked = [...group(cells, ({ tool }) => tool)]
    .filter(([, some]) => total(some, "retries") > 0 || total(some, "loops") > 0)
    .sort(
      ([, a], [, b]) => total(b, "loops") - total(a, "loops") || total(b, "retries") - total(a, "retries"),
    );
  const others = ranked.slice(NAMED_TOOLS).flatMap(([, some]) => some);

  function seriesOf(metric: Metric): ToolSeries {
    const overTime = (some: typeof cells): number[] => {
      const bySpan = group(some, ({ span }) => span);
      return spans.map((_span, index) => total(bySpan.get(index) ?? [], metric));
    };
    return [
      ...ranked.slice(0, NAMED_TOOLS).map(([tool, some]) => ({ tool, values: overTime(some) })),
      ...(others.length > 0 ? [{ tool: null, values: overTime(others) }] : []),
    ];
  }
  return { loops: seriesOf("loops"), retries: seriesOf("retries") };
}
