import { group, max, min } from "d3-array";
import { uniqBy } from "es-toolkit";
import { MINUTE } from "../../core/durations";
import type { Transaction } from "../../store/db/database";
import { insertSpans, loadSpans, moveSpans, type SpanRow } from "../../store/spans";
import type { Report } from "./check-batch";
import { joinSpans } from "./join-spans";

/** The spans of one call overlap in time, but for the difference between their machines' clocks. */
const CLOCK_DIFFERENCE = MINUTE;

/** Stores the reports' spans. Gives the id that takes the place of each one that turned out to be of the same call. */
export async function storeSpans(
  tx: Transaction,
  project: string,
  reports: Report[],
): Promise<Map<string, string>> {
  const arriving = reports.flatMap(spanRowOf);
  const renamed = new Map<string, string>();
  if (arriving.length === 0) return renamed;
  const byTrace = group(arriving, ({ traceId }) => traceId);
  const stretches = [...byTrace].map(([traceId, spans]) => ({
    traceId,
    fromAt: min(spans, ({ at }) => at)! - CLOCK_DIFFERENCE,
    toAt: max(spans, ({ endsAt }) => endsAt)! + CLOCK_DIFFERENCE,
  }));
  const storedByTrace = group(await loadSpans(tx, project, stretches), ({ traceId }) => traceId);

  for (const [traceId, spans] of byTrace) {
    const stored = storedByTrace.get(traceId) ?? [];
    const storedIds = new Set(stored.map(({ callId }) => callId));
    for (const [id, kept] of joinSpans(stored, spans)) {
      renamed.set(id, kept);
      if (storedIds.has(id)) await moveSpans(tx, project, traceId, id, kept);
    }
  }
  const rows = uniqBy(arriving, ({ traceId, id }) => traceId + id);
  await insertSpans(
    tx,
    project,
    rows.map((row) => ({ ...row, callId: renamed.get(row.callId) ?? row.callId })),
  );
  return renamed;
}

function spanRowOf({ call, span }: Report): SpanRow | [] {
  if (!span || call.traceId === null) return [];
  const { traceId, toolUseId, source, at } = call;
  const ids = { traceId, id: span.id, parentId: span.parentId ?? null, callId: call.id, toolUseId };
  return {
    ...ids,
    tool: call.sentTool ?? call.tool,
    source,
    scope: span.scope ?? null,
    at,
    endsAt: at + (call.durationMs ?? 0),
  };
}
