import { MINUTE } from "../../core/durations";
import type { Alias } from "../../core/event";
import { REDACTED } from "../../core/redact";
import { isFailure, type CallRow } from "../../store/call-row";
import type { Transaction } from "../../store/db/database";
import { loadCalls } from "../../store/calls";
import type { Report } from "./check-batch";

/** The reports, each with its alias as its id where that is free or belongs to the same call. */
export async function claimAliases(tx: Transaction, project: string, reports: Report[]): Promise<Report[]> {
  const ids = reports.flatMap(({ call, alias }) => (alias ? [call.id, alias.id] : []));
  const holders = await loadCalls(tx, project, ids);
  return reports.map((report) => {
    const { call, alias } = report;
    if (!alias || holders.has(call.id)) return report;
    const holder = holders.get(alias.id);
    if (holder && !isSameCall(holder, call, alias)) return report;
    if (!holder) holders.set(alias.id, call);
    return { ...report, call: { ...call, id: alias.id } };
  });
}

function isSameCall(stored: CallRow, call: CallRow, { earlierMs, laterMs = 0, same }: Alias): boolean {
  if (stored.tool !== call.tool) return false;
  if (stored.altered === null && call.altered === null && differ(stored.input, call.input)) return false;
  const age = call.at - stored.at;
  // One report may give the time of the call, and the other that of its result.
  const isInTime = -age === call.durationMs || (age >= -laterMs && age <= (earlierMs ?? 0));
  // Two routes word an outcome differently, and time it differently.
  if (stored.source !== call.source)
    return stored.conversation === call.conversation || Math.abs(age) < MINUTE;
  return (
    isFailure(stored) === isFailure(call) &&
    !differ(stored.message, call.message) &&
    (same === undefined || stored[same] === call[same]) &&
    (earlierMs === undefined || (stored.atEstimated && !call.atEstimated) || isInTime)
  );
}

/** Text that was redacted may have been redacted by other rules. */
function differ(a: string | null, b: string | null): boolean {
  return a !== null && b !== null && a !== b && !a.includes(REDACTED) && !b.includes(REDACTED);
}
