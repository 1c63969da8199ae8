import type { ToolSeries } from "../../api/charts";
import type { Scope } from "../../api/filters";
import { groupBy, sumOf } from "../../core/collections";
import type { Reader } from "../db/database";
import type { Span } from "../time-buckets";
import { tally } from "./tally";

const NAMED_TOOLS = 3;

/** Loops and retries over time, for the few tools with the most and for the rest together. */
export async function toolSeries(
  db: Reader,
  scope: Scope,
  spans: Span[],
): Promise<Record<"loops" | "retries", ToolSeries>> {
  const metrics = ["loops", "retries"] as const;
  const cells = await tally(db, scope, { by: ["tool", "span"], metrics, spans });

  function seriesOf(metric: (typeof metrics)[number]): ToolSeries {
    const sum = (some: typeof cells): number => sumOf(some, (cell) => cell[metric]);
    const overTime = (some: typeof cells): number[] => {
      const bySpan = groupBy(some, ({ span }) => span);
      return spans.map((_span, index) => sum(bySpan.get(index) ?? []));
    };
    const ranked = [
      ...groupBy(
        cells.filter((cell) => cell[metric] > 0),
        ({ tool }) => tool,
      ),
    ].sort(([, a], [, b]) => sum(b) - sum(a));
    const others = ranked.slice(NAMED_TOOLS).flatMap(([, some]) => some);
    return [
      ...ranked.slice(0, NAMED_TOOLS).map(([tool, some]) => ({ tool, values: overTime(some) })),
      ...(others.length > 0 ? [{ tool: null, values: overTime(others) }] : []),
    ];
  }
  return { loops: seriesOf("loops"), retries: seriesOf("retries") };
}
