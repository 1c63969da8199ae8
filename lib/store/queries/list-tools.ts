import type { Scope } from "../../api/filters";
import type { Counts, ToolSummary } from "../../api/tools";
import { BLAMES, type Blame } from "../../core/classes";
import { rankingRate, rateOf } from "../../core/statistics";
import type { Reader } from "../db/database";
import { percentile } from "../latency";
import { BLAME_METRICS, classesIn, COUNT_METRICS, LATENCY_METRICS, tally, type Metric } from "./tally";

export const SUMMARY_METRICS = [...COUNT_METRICS, ...BLAME_METRICS, ...LATENCY_METRICS];

/** The tools that were called, those surest to fail often first. */
export async function listTools(db: Reader, scope: Scope): Promise<ToolSummary[]> {
  const rows = await tally(db, scope, { by: ["tool"], metrics: SUMMARY_METRICS });
  const mustFail = scope.failed === true || classesIn(scope) !== undefined;
  const rank = (tool: ToolSummary): number => rankingRate({ hits: tool.faults, trials: tool.calls });
  return rows
    .filter(
      (row) =>
        (!mustFail || row.failures > 0) && row.tool.toLowerCase().includes(scope.q?.toLowerCase() ?? ""),
    )
    .map((row) => ({ name: row.tool, ...summarize(row) }))
    .sort((a, b) => rank(b) - rank(a) || b.calls - a.calls || (a.name < b.name ? -1 : 1));
}

export function summarize(row: Record<Metric, number>): Omit<ToolSummary, "name"> {
  return {
    ...countsOf([row]),
    failureRate: rateOf({ hits: row.faults, trials: row.calls }),
    blames: Object.fromEntries(BLAMES.map((blame) => [blame, row[`${blame}Blamed`]])) as Record<
      Blame,
      number
    >,
    p50Ms: percentile(row, 0.5),
    p95Ms: percentile(row, 0.95),
  };
}

export function countsOf(rows: readonly Counts[]): Counts {
  return Object.fromEntries(
    COUNT_METRICS.map((metric) => [metric, rows.reduce((sum, row) => sum + row[metric], 0)]),
  ) as Counts;
}
