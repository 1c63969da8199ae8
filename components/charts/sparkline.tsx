import { sum } from "d3-array";
import { BLAMES, type Blame } from "@/lib/core/classes";
import { formatCount } from "../format";
import { blameFill } from "./fills";

const WIDTH = 84;
const HEIGHT = 20;

/** Small bars, as one path since a table may have hundreds. A null is a gap; the scale reaches at least `least`. */
export function Sparkline({
  values,
  least = 1,
  label,
}: {
  values: (number | null)[];
  least?: number;
  label: string;
}) {
  const top = Math.max(least, ...values.map(Number));
  const step = WIDTH / Math.max(values.length, 8);
  const bars = (isDrawn: (value: number) => boolean): string =>
    values
      .map((value, index) =>
        value !== null && isDrawn(value)
          ? `M${((index + 0.5) * step).toFixed(1)} ${HEIGHT}v-${Math.max((value / top) * HEIGHT, 1.5).toFixed(1)}`
          : "",
      )
      .join("");
  return (
    <svg
      role="img"
      aria-label={label}
      width={WIDTH}
      height={HEIGHT}
      strokeWidth={step - 1.5}
      className="shrink-0"
    >
      <path d={bars((value) => value === 0)} className="stroke-line" />
      <path d={bars((value) => value > 0)} className="stroke-muted/75" />
    </svg>
  );
}

/** How a tool's failures divide by blame. */
export function BlameBar({ blames }: { blames: Record<Blame, number> }) {
  const present = BLAMES.filter((blame) => blames[blame] > 0);
  const widthOf = (some: Blame[]): number =>
    (WIDTH * sum(some, (blame) => blames[blame])) / sum(present, (blame) => blames[blame]);
  const label = present.map((blame) => `${blame} ${formatCount(blames[blame])}`).join(", ");
  if (present.length === 0) return <span className="text-muted">–</span>;
  return (
    <span title={label} className="block w-fit">
      <svg role="img" aria-label={label} width={WIDTH} height={10} className="rounded-xs">
        {present.map((blame, index) => (
          <rect
            key={blame}
            x={widthOf(present.slice(0, index))}
            width={widthOf([blame])}
            height={10}
            fill={blameFill(blame)}
          />
        ))}
      </svg>
    </span>
  );
}
