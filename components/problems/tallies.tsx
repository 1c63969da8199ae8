import type { ReactNode } from "react";
import { formatCount } from "../format";

/** A few things with how often each came up, drawn as shares of `total`. */
export function Tallies({ rows, total }: { rows: { label: ReactNode; count: number }[]; total: number }) {
  return (
    <ul className="space-y-1">
      {rows.map(({ label, count }, index) => (
        <li key={index} className="relative isolate flex gap-3 px-2 py-1">
          <span
            className="bg-accent/10 absolute inset-y-0 left-0 -z-10 rounded"
            style={{ width: `${(100 * count) / total}%` }}
          />
          <span className="min-w-0 flex-1 wrap-anywhere">{label}</span>
          <span className="tabular-nums">{formatCount(count)}</span>
        </li>
      ))}
    </ul>
  );
}
