import type { Bucket } from "../../api/charts";
import type { Scope } from "../../api/filters";
import { DAY, MINUTE } from "../../core/durations";
import { chartBuckets } from "../chart-buckets";
import type { Reader } from "../db/database";
import type { Span } from "../time-buckets";

export interface Viewer {
  now: number;
  timeZone: string;
}

/** How a scope's range is drawn. */
export interface Timeline {
  buckets: Bucket[];
  /** Fewer, wider buckets for sparklines, cut in UTC so that they read the widest rollups. */
  coarse: Span[];
  /** The range of the same length just before. All time has none. */
  previous?: Span;
}

/** Where the scope names no end of its range, the data that exists does. */
export async function timelineOf(db: Reader, scope: Scope, { now, timeZone }: Viewer): Promise<Timeline> {
  const data = await db
    .selectFrom("tools")
    .select(({ fn }) => [
      fn.min<number | null>("firstAt").as("firstAt"),
      fn.max<number | null>("lastAt").as("lastAt"),
    ])
    .where((eb) => eb.and({ project: scope.project, name: scope.tool }))
    .executeTakeFirst();
  const first = data?.firstAt ?? now;
  // One call from a sender with a wrong clock must not squeeze the rest into a single bar.
  const last = Math.min(data?.lastAt ?? now, Math.max(now, first) + DAY);
  const to = scope.to ?? (scope.from === undefined ? last + 1 : Math.max(now, scope.from + 1));
  const from = scope.from ?? Math.max(Math.min(first, to - 15 * MINUTE), 0);
  const clip = (span: Span): Span => ({
    from: Math.max(span.from, scope.from ?? 0),
    to: Math.min(span.to, scope.to ?? Infinity),
  });
  return {
    buckets: chartBuckets({ from, to }, timeZone, 56)
      .map(clip)
      .map((span) => ({ ...span, isPartial: span.to > now && span.from <= now })),
    coarse: chartBuckets({ from, to }, "UTC", 16).map(clip),
    previous: scope.from === undefined ? undefined : { from: Math.max(2 * from - to, 0), to: from },
  };
}
