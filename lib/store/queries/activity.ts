import { group } from "d3-array";
import type { Activity, SeriesPoint } from "../../api/charts";
import type { Scope } from "../../api/filters";
import type { Reader } from "../db/database";
import { countsOf } from "./list-tools";
import { COUNT_METRICS, tally } from "./tally";
import type { Timeline } from "./timeline";

/** A scope's totals, those of the period before, and its counts over time. */
export async function activity(db: Reader, scope: Scope, { buckets, previous }: Timeline): Promise<Activity> {
  const metrics = COUNT_METRICS;
  const [totals, before, cells] = await Promise.all([
    tally(db, scope, { by: [], metrics }).then(countsOf),
    previous && tally(db, scope, { by: [], metrics, spans: [previous] }).then(countsOf),
    tally(db, scope, { by: ["span", "class"], metrics, spans: buckets }),
  ]);
  const bySpan = group(cells, ({ span }) => span);
  const series = buckets.map((bucket, index): SeriesPoint => {
    const rows = bySpan.get(index) ?? [];
    const classes = rows.flatMap(({ class: name, failures, flagged }) =>
      name && failures > 0 ? [[name, { failures, flagged }] as const] : [],
    );
    return { ...bucket, ...countsOf(rows), classes: Object.fromEntries(classes) };
  });
  return { totals, previous: before?.calls ? before : undefined, series };
}
