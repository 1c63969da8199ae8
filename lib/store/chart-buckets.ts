import { TZDate, tzOffset } from "@date-fns/tz";
import { addDays, startOfDay } from "date-fns";
import { DAY, HOUR, MINUTE } from "../core/durations";
import { bucketOf, type Span } from "./time-buckets";

const STEPS = [
  ...[1, 5, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 3, 7, 14, 28].map((days) => days * DAY),
];

/** At most about `most` buckets of a round length that cover `extent`. Days begin at midnight in `timeZone`. */
export function chartBuckets(extent: Span, timeZone: string, most: number): Span[] {
  const least = (extent.to - extent.from) / most;
  const step = STEPS.find((length) => length >= least) ?? Math.ceil(least / DAY) * DAY;
  const offset = tzOffset(timeZone, new Date(extent.from)) * MINUTE;
  const firstDay = startOfDay(new TZDate(extent.from, timeZone));
  const edge = (index: number): number =>
    step >= DAY
      ? addDays(firstDay, (index * step) / DAY).getTime()
      : bucketOf(extent.from + offset, step) - offset + index * step;

  const buckets: Span[] = [];
  for (let from = edge(0); from < extent.to; from = buckets.at(-1)!.to)
    buckets.push({ from, to: edge(buckets.length + 1) });
  return buckets;
}
