import type { RateBasis, ToolRow } from "../../api/charts";
import type { Scope } from "../../api/filters";
import { sortTools, type Column, type Order } from "../../api/tool-order";
import type { Reader } from "../../store/db/database";
import { listTools } from "../../store/queries/list-tools";
import { LATENCY_METRICS, type Metric } from "../../store/queries/tally";
import type { Timeline } from "../../store/queries/timeline";
import { toolRows } from "./tool-rows";

interface Choice {
  order: Order;
  basis: RateBasis;
  most: number;
}

/** The first rows of the table of tools, and how many it has. Of the others, only what orders them is read. */
export async function leadingTools(
  db: Reader,
  scope: Scope,
  timeline: Timeline,
  { order, basis, most }: Choice,
): Promise<{ tools: ToolRow[]; total: number }> {
  const all = await listTools(db, scope, { metrics: metricsBehind(order.column, basis) });
  const names = sortTools(all, order, basis)
    .slice(0, most)
    .map(({ name }) => name);
  return { tools: await toolRows(db, scope, timeline, basis, names), total: all.length };
}

function metricsBehind(column: Column, basis: RateBasis): Metric[] {
  if (column === "name") return [];
  if (column === "p50" || column === "p95") return LATENCY_METRICS;
  return [column === "rate" ? basis : column];
}
