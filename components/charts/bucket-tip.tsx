"use client";
import type { ChartMark } from "@/lib/api/charts";
import { plural } from "@/lib/core/text";
import { formatCount, formatPercent, formatRange } from "../format";
import { useView } from "../view";
import { Swatch } from "./fills";
import type { ChartData } from "./series";

export function BucketTip({
  index,
  buckets,
  series,
  calls,
  marks,
}: ChartData & { index: number; marks: ChartMark[] }) {
  const { timeZone } = useView();
  const bucket = buckets[index];
  if (!bucket) return null;
  const total = calls?.[index];
  const rows = series
    .map(({ values, ...rest }) => ({ ...rest, value: values[index] ?? 0 }))
    .filter(({ value }) => value > 0 || series.length === 1);
  return (
    <div role="status" className="popover max-w-72! space-y-1 px-2.5! py-2! text-xs">
      <p className="font-medium">
        {formatRange(bucket.from, bucket.to, timeZone)}
        {bucket.isPartial && <span className="text-muted font-normal"> (so far)</span>}
      </p>
      {rows.toReversed().map(({ label, fill, value }) => (
        <p key={label} className="flex items-center gap-1.5">
          <Swatch fill={fill} />
          <span className="mr-auto truncate pr-3">{label}</span>
          <span className="whitespace-nowrap tabular-nums">
            {total ? `${formatPercent(value / total)} (${formatCount(value)})` : formatCount(value)}
          </span>
        </p>
      ))}
      {total !== undefined && <p className="text-muted">{plural(total, "call")}</p>}
      {marks.slice(0, 3).map(({ label }, position) => (
        <p key={position} className="text-muted wrap-anywhere">
          {label}
        </p>
      ))}
    </div>
  );
}
