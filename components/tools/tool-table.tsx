"use client";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useQueryState } from "nuqs";
import { useState } from "react";
import { failureShare, type RateBasis, type ToolRow } from "@/lib/api/charts";
import { PAGES, type Narrowing } from "@/lib/api/pages";
import { parseOrder, sortTools, type Column } from "@/lib/api/tool-order";
import { rateOf } from "@/lib/core/statistics";
import { BlameBar, Sparkline } from "../charts/sparkline";
import { formatCount, formatDuration, formatPercent } from "../format";
import { Badge } from "../ui/badges";
import { Go } from "../ui/links";
import { useView } from "../view";

const HEADINGS: [label: string, column?: Column][] = [
  ["Tool", "name"],
  ["Calls", "calls"],
  ["Failure rate", "rate"],
  ["Trend"],
  ["Blame"],
  ["Schema errors", "schemaErrors"],
  ["Retries", "retries"],
  ["Loops", "loops"],
  ["p50", "p50"],
  ["p95", "p95"],
];

const AT_FIRST = 100;

interface Props {
  tools: ToolRow[];
  basis: RateBasis;
  narrowing: Narrowing;
  /** How many there are, if `tools` holds only the first. Another order then has the server choose again. */
  total?: number;
}

export function ToolTable({ tools, basis, narrowing, total = tools.length }: Props) {
  const { startTransition } = useView();
  const hasAll = total <= tools.length;
  const [sort, setSort] = useQueryState("sort", hasAll ? {} : { shallow: false, startTransition });
  const [showsAll, setShowsAll] = useState(false);
  const order = parseOrder(sort);
  const shown = sortTools(tools, order, basis).slice(0, showsAll ? undefined : AT_FIRST);
  const Arrow = order.isDescending ? ArrowDown : ArrowUp;

  function sortBy(column: Column): void {
    const isDescending = column === order.column ? !order.isDescending : column !== "name";
    void setSort(isDescending ? `-${column}` : column);
  }

  return (
    <>
      <div className="relative overflow-x-auto">
        <table className="data-table">
          <thead>
            <tr>
              {HEADINGS.map(([label, column]) => (
                <th
                  key={label}
                  className={column && column !== "name" ? "number" : undefined}
                  aria-sort={
                    column === order.column ? (order.isDescending ? "descending" : "ascending") : undefined
                  }
                >
                  {column ? (
                    <button
                      className="hover:text-ink inline-flex h-6 items-center gap-1"
                      onClick={() => sortBy(column)}
                    >
                      {label}
                      {column === order.column && <Arrow size={12} />}
                    </button>
                  ) : (
                    label
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((tool) => (
              <Row key={tool.name} tool={tool} basis={basis} narrowing={narrowing} />
            ))}
          </tbody>
        </table>
      </div>
      {shown.length < total && (
        <div className="border-t p-2.5 text-center">
          {hasAll ? (
            <button className="button" onClick={() => setShowsAll(true)}>
              Show all {formatCount(total)} tools
            </button>
          ) : (
            <Go to="/tools" params={{ ...narrowing, sort: sort ?? undefined }} className="button">
              See all {formatCount(total)} tools
            </Go>
          )}
        </div>
      )}
    </>
  );
}

function Row({ tool, basis, narrowing }: { tool: ToolRow } & Pick<Props, "basis" | "narrowing">) {
  const { rise } = tool;
  return (
    <tr className="row">
      <td className="w-full max-w-0 min-w-48">
        <div className="flex items-center gap-2">
          <Go
            to={PAGES.tool(tool.name)}
            params={narrowing}
            title={tool.name}
            className="row-link truncate font-medium"
          >
            {tool.name}
          </Go>
          {rise && (
            <Badge
              tone="bad"
              title={`Its failure rate rose from ${formatPercent(rise.before)} to ${formatPercent(rise.after)}.`}
            >
              ↑ worse
            </Badge>
          )}
        </div>
      </td>
      <td className="number">{formatCount(tool.calls)}</td>
      <td className="number">
        <span className="text-muted mr-2 text-xs">{tool[basis] > 0 && formatCount(tool[basis])}</span>
        <span className="inline-block w-11 font-medium">
          {formatPercent(rateOf(failureShare(tool, basis)))}
        </span>
      </td>
      <td>
        <Sparkline values={tool.sparkline} least={0.25} label="Failure rate over time" />
      </td>
      <td>
        <BlameBar blames={tool.blames} />
      </td>
      {[tool.schemaErrors, tool.retries, tool.loops].map((count, index) => (
        <td key={index} className={count > 0 ? "number" : "number text-muted"}>
          {formatCount(count)}
        </td>
      ))}
      {[tool.p50Ms, tool.p95Ms].map((ms, index) => (
        <td key={index} className="number text-muted">
          {ms === null ? "–" : formatDuration(ms)}
        </td>
      ))}
    </tr>
  );
}
