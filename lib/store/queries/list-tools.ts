import { failureShare } from "../../api/charts";
import { classesIn, type Scope } from "../../api/filters";
import { parseOrder, sortTools } from "../../api/tool-order";
import type { Counts, ToolSummary } from "../../api/tools";
import { BLAMES, type Blame } from "../../core/classes";
import { rateOf } from "../../core/statistics";
import type { Reader } from "../db/database";
import { percentile } from "../latency";
import {
  BLAME_METRICS,
  COUNT_METRICS,
  LATENCY_METRICS,
  tally,
  type Metric,
  type TallyRequest,
} from "./tally";

export const SUMMARY_METRICS = [...COUNT_METRICS, ...BLAME_METRICS, ...LATENCY_METRICS];

const UNCOUNTED = { ...Object.fromEntries(SUMMARY_METRICS.map((metric) => [metric, 0])) } as Record<
  Metric,
  number
>;

/** Less to read: only some tools, or only some counts, which leaves the others at zero. */
type Part = Partial<Pick<TallyRequest<"tool", Metric>, "tools" | "metrics">>;

/** The tools that were called, those surest to fail often first. */
export async function listTools(
  db: Reader,
  scope: Scope,
  { tools, metrics = SUMMARY_METRICS }: Part = {},
): Promise<ToolSummary[]> {
  const mustFail = scope.failed === true || classesIn(scope) !== undefined;
  const needed = new Set<Metric>([
    "calls",
    "blocked",
    ...metrics,
    ...(mustFail ? (["failures"] as const) : []),
  ]);
  const rows = await tally(db, scope, { by: ["tool"], metrics: [...needed], tools });
  const summaries = rows
    .filter((row) => !mustFail || row.failures > 0)
    .filter((row) => row.tool.toLowerCase().includes(scope.q?.toLowerCase() ?? ""))
    .map((row) => ({ name: row.tool, ...summarize({ ...UNCOUNTED, ...row }) }));
  return sortTools(summaries, parseOrder("-rate"), "faults");
}

export function summarize(row: Record<Metric, number>): Omit<ToolSummary, "name"> {
  return {
    ...countsOf([row]),
    failureRate: rateOf(failureShare(row, "faults")),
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
