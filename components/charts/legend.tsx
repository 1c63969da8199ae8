"use client";
import type { ChartMark } from "@/lib/api/charts";
import { Stay } from "../ui/links";
import { Swatch } from "./fills";
import type { Series } from "./series";

export const MARK_LOOKS = {
  version: { label: "definition changed", stroke: "var(--color-ink)", dashes: "4 3" },
  alert: { label: "alert fired", stroke: "var(--color-bad)", dashes: "1.5 2.5" },
} satisfies Record<ChartMark["kind"], object>;

const ITEM = "flex h-6 min-w-0 items-center gap-1.5";

export function Legend({ series, marks }: { series: Series[]; marks: ChartMark["kind"][] }) {
  const named = series.filter(({ filter }) => filter || series.length > 1);
  return (
    <figcaption className="text-muted flex min-h-6 flex-wrap gap-x-4 pl-10 text-xs">
      {named.map(({ label, fill, filter }) => {
        const content = (
          <>
            <Swatch fill={fill} />
            <span className="max-w-56 truncate">{label}</span>
          </>
        );
        return filter ? (
          <Stay
            key={label}
            params={{ [filter.name]: filter.value, cursor: null }}
            title={`Show only ${label}`}
            className={`${ITEM} hover:text-ink`}
          >
            {content}
          </Stay>
        ) : (
          <span key={label} className={ITEM}>
            {content}
          </span>
        );
      })}
      {marks.map((kind) => (
        <span key={kind} className={ITEM}>
          <svg aria-hidden width={2} height={12}>
            <path
              d="M1 0v12"
              stroke={MARK_LOOKS[kind].stroke}
              strokeDasharray={MARK_LOOKS[kind].dashes}
              strokeWidth={1.5}
            />
          </svg>
          {MARK_LOOKS[kind].label}
        </span>
      ))}
    </figcaption>
  );
}
