"use client";
import { Empty } from "../ui/panel";
import { usePageParams } from "../view";
import { CHIP_NAMES } from "./names";

const NARROWING = [...CHIP_NAMES, "from", "to"] as const;

/** An empty list: `none` says so where no filter is to blame. */
export function NoMatches({ none }: { none: string }) {
  const { params, narrow } = usePageParams();
  if (!NARROWING.some((name) => params[name])) return <Empty>{none}</Empty>;
  return (
    <Empty>
      <p className="mb-3">Nothing matches this range and these filters.</p>
      <button
        className="button text-ink"
        onClick={() => narrow(Object.fromEntries(NARROWING.map((name) => [name, null])))}
      >
        Clear filters
      </button>
    </Empty>
  );
}
