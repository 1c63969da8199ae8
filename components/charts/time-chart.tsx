"use client";
import { Bar, BarChart, CartesianGrid, ReferenceArea, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { Bucket, ChartMark } from "@/lib/api/charts";
import { DAY } from "@/lib/core/durations";
import { clockTime, formatCompact, formatInZone } from "../format";
import { useView } from "../view";
import { AXIS, CURSOR, GRID } from "./axes";
import { BucketTip } from "./bucket-tip";
import { Legend, MARK_LOOKS } from "./legend";
import type { ChartData } from "./series";
import { useDragToZoom } from "./use-drag-to-zoom";

interface Props extends ChartData {
  title: string;
  marks?: ChartMark[];
  height?: number;
  /** What to say in place of bars when every value is zero. */
  none: string;
}

/** Stacked bars over time. A drag narrows the page's range. */
export function TimeChart({ title, buckets, series, calls, marks = [], height = 160, none }: Props) {
  const { timeZone } = useView();
  const { selection, onMouseDown } = useDragToZoom(buckets);
  const rows = buckets.map(({ isPartial }, index) => ({ index, isPartial }));
  const placed = marks.flatMap((mark) => {
    const index = buckets.findIndex(({ from, to }) => from <= mark.at && mark.at < to);
    return index < 0 ? [] : [{ ...mark, index }];
  });
  const lines = [...new Map(placed.map((mark) => [`${mark.kind} ${mark.index}`, mark]))];
  const isEmpty = !series.some(({ values }) => values.some(Boolean));
  const ticks = timeTicks(buckets, timeZone);

  return (
    <figure className="relative select-none" onMouseDown={onMouseDown}>
      {isEmpty && <p className="text-muted absolute inset-x-0 top-1/3 text-center">{none}</p>}
      <BarChart
        responsive
        data={rows}
        aria-label={title}
        style={{ height }}
        margin={{ top: 8, right: 12 }}
        barCategoryGap="12%"
        maxBarSize={40}
      >
        <CartesianGrid {...GRID} horizontal={!isEmpty} />
        <XAxis
          dataKey="index"
          {...AXIS}
          axisLine={{ stroke: GRID.stroke }}
          height={22}
          minTickGap={24}
          interval="preserveStart"
          ticks={[...ticks.keys()]}
          tickFormatter={(index: number) => ticks.get(index) ?? ""}
        />
        <YAxis
          {...AXIS}
          width={40}
          tickCount={3}
          allowDecimals={calls !== undefined}
          tickFormatter={(value: number) =>
            calls ? `${Number((value * 100).toPrecision(3))}%` : formatCompact(value)
          }
        />
        <Tooltip
          cursor={CURSOR}
          isAnimationActive={false}
          wrapperStyle={{ zIndex: 10 }}
          content={({ active, label }) =>
            active && (
              <BucketTip
                index={Number(label)}
                {...{ buckets, series, calls }}
                marks={placed.filter(({ index }) => index === Number(label))}
              />
            )
          }
        />
        {series.map(({ label, fill, values }) => (
          <Bar
            key={label}
            name={label}
            stackId="all"
            fill={fill}
            isAnimationActive={false}
            dataKey={({ index }: { index: number }) => (values[index] ?? 0) / (calls ? calls[index] || 1 : 1)}
            shape={({ x, y, width, height: tall, payload }) => (
              <rect
                {...{ x, y, width, fill }}
                height={Math.max(tall, 0)}
                opacity={payload.isPartial ? 0.45 : 1}
              />
            )}
          />
        ))}
        {lines.map(([key, { kind, index }]) => (
          <ReferenceLine
            key={key}
            x={index}
            stroke={MARK_LOOKS[kind].stroke}
            strokeDasharray={MARK_LOOKS[kind].dashes}
          />
        ))}
        {selection && (
          <ReferenceArea x1={selection[0]} x2={selection[1]} fill="var(--color-accent)" fillOpacity={0.18} />
        )}
      </BarChart>
      <Legend series={series} marks={[...new Set(placed.map(({ kind }) => kind))]} />
    </figure>
  );
}

/** Labels by bucket: where days begin, if the range has several, else every bucket's time. */
function timeTicks(buckets: Bucket[], timeZone: string): Map<number, string> {
  const extent = (buckets.at(-1)?.to ?? 0) - (buckets[0]?.from ?? 0);
  const byDay = extent > 2.5 * DAY;
  const ticks = new Map<number, string>();
  const dayOf = (time: number): number => Math.floor(clockTime(time, timeZone) / DAY);
  buckets.forEach(({ from }, index) => {
    const at = (pattern: string): string => formatInZone(from, timeZone, pattern);
    const beginsDay = extent > 56 * DAY || dayOf(from) !== dayOf(buckets[index - 1]?.from ?? from - 1);
    if (beginsDay) ticks.set(index, at(extent > 400 * DAY ? "MMM yyyy" : "d MMM"));
    else if (!byDay && at("ss") === "00") ticks.set(index, at("HH:mm"));
  });
  return ticks;
}
