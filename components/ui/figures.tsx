import type { ReactNode } from "react";

export interface Figure {
  label: string;
  value: ReactNode;
  note?: ReactNode;
}

/** A row of headline numbers. */
export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <div className="card overflow-hidden">
      <dl className="-m-px flex flex-wrap">
        {figures.map(({ label, value, note }) => (
          <div key={label} className="min-w-0 flex-1 basis-36 border-t border-l px-4 py-3">
            <dt className="text-muted text-xs font-medium">{label}</dt>
            <dd className="mt-0.5 text-xl font-semibold tracking-tight tabular-nums">{value}</dd>
            {note && <dd className="text-muted text-xs">{note}</dd>}
          </div>
        ))}
      </dl>
    </div>
  );
}
