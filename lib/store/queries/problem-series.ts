import sql from "sql-template-tag";
import { rowsOf } from "../db/bulk";
import { oneOf, total } from "../db/clauses";
import type { Reader } from "../db/database";
import { cover, PROBLEM_ROLLUP_WIDTHS, SEGMENT_COLUMNS, type Span } from "../time-buckets";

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
      SELECT r.problem, s.span, r.failures FROM ${rowsOf(db.engine, SEGMENT_COLUMNS, rolled)} s CROSS JOIN problem_rollups r
      WHERE r.project = ${project} AND r.width = s.width AND r.bucket >= s.from_at AND r.bucket < s.to_at AND ${oneOf("r.problem", ids)}
      UNION ALL
      SELECT pc.problem, s.span, 1 FROM ${rowsOf(db.engine, SEGMENT_COLUMNS, ragged)} s CROSS JOIN problem_calls pc
      WHERE pc.project = ${project} AND pc.at >= s.from_at AND pc.at < s.to_at AND ${oneOf("pc.problem", ids)}
    ) x GROUP BY x.problem, x.span`);
  const series = Object.fromEntries(ids.map((id) => [id, spans.map(() => 0)]));
  for (const { problem, span, failures } of cells) series[problem]?.splice(span, 1, failures);
  return series;
}
