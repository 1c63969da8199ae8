import { group } from "d3-array";
import { findRise } from "../../analysis/rise";
import { failureShare, type RateBasis, type ToolRow } from "../../api/charts";
import type { Scope } from "../../api/filters";
import { rateOf } from "../../core/statistics";
import type { Reader } from "../../store/db/database";
import { listTools } from "../../store/queries/list-tools";
import { tally } from "../../store/queries/tally";
import type { Timeline } from "../../store/queries/timeline";

const NO_CALLS = { calls: 0, blocked: 0, faults: 0, flagged: 0 };

/** The table of tools: each one's summary, its rate over time, and whether that has risen. */
export async function toolRows(
  db: Reader,
  scope: Scope,
  { coarse, previous }: Timeline,
  basis: RateBasis,
  names?: string[],
): Promise<ToolRow[]> {
  const spans = [previous ?? { from: 0, to: 0 }, ...coarse];
  const [tools, cells] = await Promise.all([
    listTools(db, scope, { tools: names }),
    tally(db, scope, {
      by: ["tool", "span"],
      metrics: ["calls", "blocked", "faults", "flagged"],
      spans,
      tools: names,
    }),
  ]);
  const byTool = group(cells, ({ tool }) => tool);
  return tools.map((tool): ToolRow => {
    const bySpan = new Map(byTool.get(tool.name)?.map((cell) => [cell.span, cell]));
    const series = spans.map((_span, index) => failureShare(bySpan.get(index) ?? NO_CALLS, basis));
    const before = bySpan.get(0);
    const rise = findRise(series);
    return {
      ...tool,
      sparkline: series.slice(1).map((point) => (point.trials > 0 ? rateOf(point) : null)),
      previous: before && {
        calls: before.calls,
        blocked: before.blocked,
        faults: before.faults,
        flagged: before.flagged,
      },
      rise: rise && {
        since: spans[rise.index]?.from ?? 0,
        before: rateOf(rise.before),
        after: rateOf(rise.after),
      },
    };
  });
}
