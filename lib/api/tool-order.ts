import { rankingRate } from "../core/statistics";
import { failureShare, type RateBasis } from "./charts";
import type { ToolSummary } from "./tools";

/** What each sortable column is ordered by. Rates go by the low end of their interval, so 1 of 1 does not lead. */
const KEYS = {
  name: (tool) => tool.name,
  calls: (tool) => tool.calls,
  rate: (tool, basis) => rankingRate(failureShare(tool, basis)),
  schemaErrors: (tool) => tool.schemaErrors,
  retries: (tool) => tool.retries,
  loops: (tool) => tool.loops,
  p50: (tool) => tool.p50Ms ?? -1,
  p95: (tool) => tool.p95Ms ?? -1,
} satisfies Record<string, (tool: ToolSummary, basis: RateBasis) => number | string>;

export type Column = keyof typeof KEYS;

export interface Order {
  column: Column;
  isDescending: boolean;
}

/** Reads `calls` or `-calls`. Anything else gives the worst rate first. */
export function parseOrder(text: string | null | undefined): Order {
  const column = text?.replace(/^-/, "") ?? "";
  return Object.hasOwn(KEYS, column)
    ? { column: column as Column, isDescending: column !== text }
    : { column: "rate", isDescending: true };
}

export function sortTools<Tool extends ToolSummary>(
  tools: Tool[],
  { column, isDescending }: Order,
  basis: RateBasis,
): Tool[] {
  return tools.toSorted((a, b) => {
    const [first, second] = [KEYS[column](a, basis), KEYS[column](b, basis)];
    const order =
      typeof first === "string" ? first.localeCompare(String(second), "en") : first - Number(second);
    return (isDescending ? -order : order) || b.calls - a.calls || (a.name < b.name ? -1 : 1);
  });
}
