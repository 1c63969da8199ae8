import type { Reader, Row, Transaction } from "./db/database";
import { insertRows, rowsOf } from "./db/rows";

export type SpanRow = Row<"spans">;

/** The spans of each trace that overlap its stretch of time. */
export function loadSpans(
  db: Reader,
  project: string,
  traces: { traceId: string; fromAt: number; toAt: number }[],
): Promise<SpanRow[]> {
  return db
    .selectFrom(rowsOf(db, traces).as("t"))
    .crossJoin("spans as s")
    .selectAll("s")
    .where("s.project", "=", project)
    .whereRef("s.traceId", "=", "t.traceId")
    .whereRef("s.endsAt", ">=", "t.fromAt")
    .whereRef("s.at", "<=", "t.toAt")
    .execute();
}

export async function insertSpans(tx: Transaction, project: string, spans: SpanRow[]): Promise<void> {
  await insertRows(tx, "spans", project, spans)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function moveSpans(
  tx: Transaction,
  project: string,
  traceId: string,
  callId: string,
  toCallId: string,
): Promise<void> {
  await tx
    .updateTable("spans")
    .set({ callId: toCallId })
    .where((eb) => eb.and({ project, traceId, callId }))
    .execute();
}
