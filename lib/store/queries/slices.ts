import sql, { raw } from "sql-template-tag";
import type { Slice, SliceDimension } from "../../api/charts";
import type { Scope } from "../../api/filters";
import { DAY, HOUR } from "../../core/durations";
import type { Reader } from "../db/database";
import { ALL_TOOLS } from "../derive/rollups";
import { summarize, SUMMARY_METRICS } from "./list-tools";
import { tally } from "./tally";

/** A scope's figures for each model, release or environment, in the order in which they first appeared. */
export async function slices(db: Reader, scope: Scope, dimension: SliceDimension): Promise<Slice[]> {
  const [rows, firsts] = await Promise.all([
    tally(db, { ...scope, [dimension]: undefined }, { by: [dimension], metrics: SUMMARY_METRICS }),
    firstSeen(db, scope, dimension, HOUR),
  ]);
  return rows
    .map((row) => ({ value: row[dimension], firstAt: firsts.get(row[dimension]) ?? 0, ...summarize(row) }))
    .sort((a, b) => a.firstAt - b.firstAt || b.calls - a.calls);
}

/** The values that a project has had for a dimension, newest first, for a filter to offer. */
export async function valuesOf(db: Reader, project: string, dimension: SliceDimension): Promise<string[]> {
  const firsts = await firstSeen(db, { project }, dimension, DAY);
  return [...firsts.keys()].filter((value) => value !== null);
}

async function firstSeen(
  db: Reader,
  scope: Scope,
  dimension: SliceDimension,
  width: number,
): Promise<Map<string | null, number>> {
  const rows = await db.query<{ value: string | null; firstAt: number }>(sql`
    SELECT ${raw(dimension)} AS value, min(bucket) AS first_at FROM rollups
    WHERE project = ${scope.project} AND tool = ${scope.tool ?? ALL_TOOLS} AND width = ${width}
    GROUP BY ${raw(dimension)} ORDER BY first_at DESC, value LIMIT 200`);
  return new Map(rows.map(({ value, firstAt }) => [value, firstAt]));
}
