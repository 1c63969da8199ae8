"use client";
import { TZDate } from "@date-fns/tz";
import { Calendar, Check } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { parseSpan } from "@/lib/api/filters";
import { formatTime } from "@/lib/core/time";
import { formatInZone, formatRange } from "../format";
import { Labelled, withValues } from "../ui/form";
import { usePageParams, useView } from "../view";

const PRESETS = [
  [null, "All time"],
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["24h", "Last 24 hours"],
  ["3d", "Last 3 days"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
] as const;

/** `from` and `to` are the URL's range, resolved. */
export function RangePicker({ from, to }: { from?: number; to?: number }) {
  const { timeZone } = useView();
  const { params, narrow } = usePageParams();
  const [isOpen, setOpen] = useState(false);
  const [problem, setProblem] = useState<string>();
  const preset = params.to ? undefined : PRESETS.find(([span]) => span === (params.from || null));

  function label(): string {
    if (preset) return preset[1];
    if (!params.to && parseSpan(params.from ?? "")) return `Last ${params.from}`;
    if (from !== undefined && to !== undefined) return formatRange(from, to, timeZone);
    const end = from ?? to;
    return end === undefined
      ? "Range"
      : `${from === undefined ? "Before" : "Since"} ${formatInZone(end, timeZone, "d MMM yyyy HH:mm")}`;
  }
  function choose(range: Record<"from" | "to", string | null>): void {
    narrow(range);
    setProblem(undefined);
    setOpen(false);
  }
  function fromField(text = ""): string | null {
    const [year = 0, month = 1, day = 1, hour = 0, minute = 0] = text.split(/\D/).map(Number);
    return text ? formatTime(new TZDate(year, month - 1, day, hour, minute, timeZone).getTime()) : null;
  }
  function apply(values: Record<string, string>): void {
    const range = { from: fromField(values.from), to: fromField(values.to) };
    if (range.from && range.to && range.from >= range.to) setProblem("From must be before To.");
    else choose(range);
  }
  const toField = (time?: number): string =>
    time === undefined ? "" : formatInZone(time, timeZone, "yyyy-MM-dd'T'HH:mm");

  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger className="button" aria-label={`Time range: ${label()}`}>
        <Calendar size={14} className="text-muted" />
        {label()}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Time range"
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="popover w-60"
        >
          {PRESETS.map(([span, text]) => (
            <button key={text} className="menu-item" onClick={() => choose({ from: span, to: null })}>
              <Check size={14} className={text === preset?.[1] ? undefined : "invisible"} />
              {text}
            </button>
          ))}
          <form className="mt-1 space-y-2 border-t p-2" onSubmit={withValues(apply)}>
            <Labelled label={`From (${timeZone})`}>
              <input
                name="from"
                type="datetime-local"
                min="1970-01-02T00:00"
                max="9999-12-30T00:00"
                className="field"
                defaultValue={toField(from)}
              />
            </Labelled>
            <Labelled label="To">
              <input
                name="to"
                type="datetime-local"
                min="1970-01-02T00:00"
                max="9999-12-30T00:00"
                className="field"
                defaultValue={toField(to)}
              />
            </Labelled>
            {problem && (
              <p role="alert" className="text-bad text-xs">
                {problem}
              </p>
            )}
            <button className="button button-primary w-full justify-center">Apply</button>
          </form>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
