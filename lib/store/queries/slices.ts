import type { Slice, SliceDimension } from "../../api/charts";
import type { Scope } from "../../api/filters";
import { DAY, HOUR } from "../../core/durations";
import type { Reader } from "../db/database";
import { ALL_TOOLS } from "../derived/rollups";
import { eb } from "./filter";
import { summarize, SUMMARY_METRICS } from "./list-tools";
import { inSegment, segmentRows } from "./segments";
import { tally } from "./tally";

const MAX_SLICES = 30;
const MAX_VALUES = 200;

/** A scope's figures for the latest models, releases or environments, in the order in which they first appeared. */
export async function slices(
  db: Reader,
  scope: Scope,
  dimension: SliceDimension,
): Promise<{ slices: Slice[]; total: number }> {
  const [rows, firstHours] = await Promise.all([
    tally(db, { ...scope, [dimension]: undefined }, { by: [dimension], metrics: SUMMARY_METRICS }),
    firstBuckets(db, scope, dimension, HOUR).execute(),
  ]);
  const hourOf = new Map(firstHours.map(({ value, firstAt }) => [value, firstAt]));
  const hours = rows.map((row) => hourOf.get(row[dimension]) ?? 0).sort((a, b) => a - b);
  const sharedHours = new Set(
    hours.filter((hour, index) => hour === hours[index - 1] && index >= hours.length - MAX_SLICES),
  );
  const firstCalls = await firstCallsIn(db, scope, dimension, [...sharedHours]);

  const latest = rows
    .map((row) => {
      const hour = hourOf.get(row[dimension]) ?? 0;
      const call = firstCalls.get(row[dimension]);
      return { row, value: row[dimension], firstAt: call !== undefined && call < hour + HOUR ? call : hour };
    })
    .sort(
      (a, b) =>
        a.firstAt - b.firstAt || (a.value ?? "").localeCompare(b.value ?? "", "en", { numeric: true }),
    )
    .slice(-MAX_SLICES);
  return { slices: latest.map(({ row, ...slice }) => ({ ...slice, ...summarize(row) })), total: rows.length };
}

/** The values that a project has had for a dimension, newest first, for a filter to offer. */
export async function valuesOf(db: Reader, project: string, dimension: SliceDimension): Promise<string[]> {
  const firsts = firstBuckets(db, { project }, dimension, DAY).orderBy("firstAt", "desc").orderBy("value");
  return (await firsts.limit(MAX_VALUES).execute()).flatMap(({ value }) => value ?? []);
}

function firstBuckets(
  db: Reader,
  { project, tool = ALL_TOOLS }: Scope,
  dimension: SliceDimension,
  width: number,
) {
  return db
    .selectFrom("rollups as r")
    .select([eb.ref(`r.${dimension}`).as("value"), eb.fn.min("r.bucket").as("firstAt")])
    .where(eb.and({ "r.project": project, "r.tool": tool, "r.width": width }))
    .where("r.calls", ">", 0)
    .groupBy(`r.${dimension}`);
}

/** Each value's first call in these hours. Rollups cannot tell the order of values that began in the same hour. */
async function firstCallsIn(
  db: Reader,
  { project, tool }: Scope,
  dimension: SliceDimension,
  hours: number[],
) {
  const segments = hours.map((hour, span) => ({ span, width: 0, fromAt: hour, toAt: hour + HOUR }));
  const rows = await db
    .selectFrom(segmentRows(db, segments))
    .crossJoin("calls as c")
    .where(inSegment(db, segments, eb.ref("c.at")))
    .where(eb.and({ "c.project": project, "c.tool": tool }))
    .select([eb.ref(`c.${dimension}`).as("value"), eb.fn.min("c.at").as("firstAt")])
    .groupBy(`c.${dimension}`)
    .execute();
  return new Map(rows.map(({ value, firstAt }) => [value, firstAt]));
}
