"use client";
import { Search, X } from "lucide-react";
import type { ReactNode } from "react";
import { withValues } from "../ui/form";
import { usePageParams } from "../view";
import { FilterForm } from "./filter-form";
import { FILTER_LABELS, type ChipName, type FilterChoices } from "./names";

interface Props {
  /** The filters that this page obeys. */
  names: readonly ChipName[];
  choices: FilterChoices;
  searchLabel?: string;
  children?: ReactNode;
}

export function FilterBar({ names, choices, searchLabel, children }: Props) {
  const { params, narrow } = usePageParams();
  const active = names.filter((name) => params[name]);
  return (
    <div className="flex flex-wrap items-center gap-2">
      {searchLabel && (
        <form
          role="search"
          className="relative w-full sm:w-72"
          onSubmit={withValues(({ q }) => narrow({ q: q || null }))}
        >
          <Search size={14} className="text-muted absolute top-2.25 left-2.5" />
          <input
            key={params.q}
            name="q"
            type="search"
            maxLength={500}
            defaultValue={params.q ?? ""}
            aria-label={searchLabel}
            placeholder={searchLabel}
            className="field pl-8"
          />
        </form>
      )}
      <FilterForm names={names} choices={choices} />
      {active.map((name) => (
        <span
          key={name}
          className="bg-accent/10 flex h-8 max-w-full items-center gap-1.5 rounded-md pr-0.5 pl-2.5"
        >
          <span className="text-muted whitespace-nowrap">{FILTER_LABELS[name]}</span>
          <span className="max-w-56 truncate font-medium" title={params[name] ?? ""}>
            {params[name]}
          </span>
          <button
            className="icon-button"
            aria-label={`Remove the filter: ${FILTER_LABELS[name]}`}
            onClick={() => narrow({ [name]: null })}
          >
            <X size={14} />
          </button>
        </span>
      ))}
      <div className="ml-auto flex flex-wrap gap-2">{children}</div>
    </div>
  );
}
