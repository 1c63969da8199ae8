import sql from "sql-template-tag";
import { oneOf, total } from "../db/clauses";
import type { Reader } from "../db/database";
import { cover, PROBLEM_ROLLUP_WIDTHS, type Span } from "../time-buckets";
import { inRollup, inSegments } from "./segments";

/** Each problem's failures in each span. */
export async function problemSeries(
  db: Reader,
  project: string,
  ids: string[],
  spans: Span[],
): Promise<Record<string, number[]>> {
  const { rolled, ragged } = cover(spans, PROBLEM_ROLLUP_WIDTHS);
  const cells = await db.query<{ problem: string; span: number; failures: number }>(sql`
    SELECT x.problem, x.span, ${total("x.failures")} AS failures FROM (
      SELECT r.problem, s.span, r.failures FROM ${inSegments(db.engine, rolled, sql`problem_rollups r`, inRollup("r"))}
        AND r.project = ${project} AND ${oneOf("r.problem", ids)}
      UNION ALL
      SELECT pc.problem, s.span, 1 FROM ${inSegments(db.engine, ragged, sql`problem_calls pc`, { time: "pc.at" })}
        AND pc.project = ${project} AND ${oneOf("pc.problem", ids)}
    ) x GROUP BY x.problem, x.span`);
  const series = Object.fromEntries(ids.map((id) => [id, spans.map(() => 0)]));
  for (const { problem, span, failures } of cells) series[problem]?.splice(span, 1, failures);
  return series;
}
