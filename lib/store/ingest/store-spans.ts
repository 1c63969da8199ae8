import { group } from "d3-array";
import { uniqBy } from "es-toolkit";
import sql from "sql-template-tag";
import { MINUTE } from "../../core/durations";
import { rowsOf } from "../db/bulk";
import type { Transaction } from "../db/database";
import type { Table } from "../db/table";
import type { Claim } from "./claim-aliases";
import { joinSpans, type SpanRow } from "./join-spans";

const SPANS: Table<SpanRow> = {
  name: "spans",
  key: ["traceId", "endsAt", "id"],
  columns: {
    traceId: "TEXT",
    endsAt: "BIGINT",
    id: "TEXT",
    parentId: "TEXT",
    callId: "TEXT",
    tool: "TEXT",
    toolUseId: "TEXT",
    source: "TEXT",
    scope: "TEXT",
    at: "BIGINT",
  },
};

/** The spans of one call overlap in time, but for the difference between their machines' clocks. */
const CLOCK_DIFFERENCE = MINUTE;

export interface NamedReports {
  reports: Claim[];
  /** The id that takes the place of each one that turned out to be of the same call. */
  renamed: Map<string, string>;
}

/** Stores the reports' spans, and finds which reports are of one call. In the database, since any server may get any span. */
export async function storeSpans(tx: Transaction, project: string, reports: Claim[]): Promise<NamedReports> {
  const arriving = reports.flatMap(spanRowOf);
  const renamed = new Map<string, string>();
  if (arriving.length === 0) return { reports, renamed };
  const byTrace = group(arriving, ({ traceId }) => traceId);
  await lockTraces(tx, project, [...byTrace.keys()]);
  const storedByTrace = group(await loadNearby(tx, project, byTrace), ({ traceId }) => traceId);

  for (const [traceId, spans] of byTrace) {
    const stored = storedByTrace.get(traceId) ?? [];
    const storedIds = new Set(stored.map(({ callId }) => callId));
    for (const [id, kept] of joinSpans(stored, spans)) {
      renamed.set(id, kept);
      if (!storedIds.has(id)) continue;
      await tx.execute(
        sql`UPDATE spans SET call_id = ${kept} WHERE project = ${project} AND trace_id = ${traceId} AND call_id = ${id}`,
      );
    }
  }
  const rows = uniqBy(arriving, ({ traceId, id }) => traceId + id);
  for (const row of rows) row.callId = renamed.get(row.callId) ?? row.callId;
  await tx.insert(SPANS, project, rows, "DO NOTHING");
  return { reports, renamed };
}

function spanRowOf({ call, span }: Claim): SpanRow | [] {
  if (!span || call.traceId === null) return [];
  const { traceId, toolUseId, source, at } = call;
  return {
    traceId,
    endsAt: at + (call.durationMs ?? 0),
    id: span.id,
    parentId: span.parentId ?? null,
    callId: call.id,
    tool: call.sentTool ?? call.tool,
    toolUseId,
    source,
    scope: span.scope ?? null,
    at,
  };
}

/** Two servers that store related spans at once would each miss the other's. SQLite has only one writer. */
async function lockTraces(tx: Transaction, project: string, traceIds: string[]): Promise<void> {
  if (tx.engine === "sqlite") return;
  const blank = {
    endsAt: 0,
    id: "",
    parentId: null,
    callId: "",
    tool: "",
    toolUseId: null,
    source: null,
    scope: null,
    at: 0,
  };
  await tx.insert(
    SPANS,
    project,
    traceIds.map((traceId) => ({ ...blank, traceId })),
    "DO UPDATE SET at = 0",
  );
}

function loadNearby(tx: Transaction, project: string, byTrace: Map<string, SpanRow[]>): Promise<SpanRow[]> {
  const windows = [...byTrace].map(([traceId, spans]) => ({
    traceId,
    fromAt: Math.max(Math.min(...spans.map(({ at }) => at)) - CLOCK_DIFFERENCE, 1),
    toAt: Math.max(...spans.map(({ endsAt }) => endsAt)) + CLOCK_DIFFERENCE,
  }));
  return tx.query<SpanRow>(sql`
    SELECT s.* FROM ${rowsOf(tx.engine, { traceId: "TEXT", fromAt: "BIGINT", toAt: "BIGINT" }, windows)} w CROSS JOIN spans s
    WHERE s.project = ${project} AND s.trace_id = w.trace_id AND s.ends_at >= w.from_at AND s.at <= w.to_at`);
}
