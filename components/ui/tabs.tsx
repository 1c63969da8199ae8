import clsx from "clsx";
import type { PageParams } from "@/lib/api/pages";
import { Stay } from "./links";

interface Props {
  label: string;
  options: { label: string; params: PageParams; isCurrent: boolean }[];
}

/** A choice between a few views of this page, kept in the URL. */
export function Tabs({ label, options }: Props) {
  return (
    <div
      role="group"
      aria-label={label}
      className="bg-soft inline-flex h-8 shrink-0 items-center rounded-md border p-0.5"
    >
      {options.map(({ label: text, params, isCurrent }) => (
        <Stay
          key={text}
          params={params}
          aria-current={isCurrent || undefined}
          className={clsx(
            "flex h-full items-center rounded px-2 font-medium whitespace-nowrap",
            isCurrent ? "bg-card shadow-xs" : "text-muted hover:text-ink",
          )}
        >
          {text}
        </Stay>
      ))}
    </div>
  );
}
