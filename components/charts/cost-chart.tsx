"use client";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { LONGEST_COSTED_RUN, type RetryCost } from "@/lib/api/loops";
import { plural } from "@/lib/core/text";
import { formatCompact, formatDuration } from "../format";
import { AXIS, CURSOR, GRID } from "./axes";

const MEASURES = {
  tokens: { name: "Tokens", format: formatCompact },
  durationMs: { name: "Time", format: formatDuration },
};

const turnsLabel = (turns: number): string => (turns === LONGEST_COSTED_RUN ? `${turns}+` : String(turns));

/** What a run of failures costs, by its length. */
export function CostChart({ costs, measure }: { costs: RetryCost[]; measure: keyof typeof MEASURES }) {
  const { name, format } = MEASURES[measure];
  if (costs.every((cost) => cost[measure] === null))
    return <p className="text-muted py-16 text-center">Not recorded.</p>;
  const rows = Array.from(
    { length: LONGEST_COSTED_RUN },
    (_unused, index) => costs.find(({ turns }) => turns === index + 1) ?? { turns: index + 1 },
  );
  return (
    <BarChart
      responsive
      data={rows}
      aria-label={`${name} by failing turns`}
      style={{ height: 184 }}
      margin={{ top: 8 }}
      maxBarSize={32}
    >
      <CartesianGrid {...GRID} />
      <XAxis
        dataKey="turns"
        {...AXIS}
        height={40}
        tickFormatter={turnsLabel}
        label={{ value: "failing turns", position: "insideBottom", ...AXIS.tick }}
      />
      <YAxis {...AXIS} width={48} tickCount={3} tickFormatter={(value: number) => format(value)} />
      <Tooltip
        cursor={CURSOR}
        isAnimationActive={false}
        content={({ active, label }) => {
          const cost = active && costs.find(({ turns }) => turns === label);
          if (!cost) return null;
          return (
            <p role="status" className="popover px-2.5! py-2! text-xs">
              {format(cost[measure] ?? 0)}, the mean of {plural(cost.runs, "run")}
            </p>
          );
        }}
      />
      <Bar dataKey={measure} fill="var(--color-retry)" isAnimationActive={false} />
    </BarChart>
  );
}
