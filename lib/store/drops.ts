import type { DropReport } from "../core/event";
import type { Transaction } from "./db/database";
import { insertRows } from "./db/rows";

const MAX_REASONS = 20;

/** A sender reports totals, so the highest report stands. */
export async function storeDrops(
  tx: Transaction,
  project: string,
  { sender, reasons }: DropReport,
  now: number,
): Promise<void> {
  const rows = Object.entries(reasons)
    .filter(([, events]) => events > 0)
    .slice(0, MAX_REASONS)
    .map(([reason, events]) => ({ sender, reason, events, reportedAt: now }));
  if (rows.length === 0) return;
  await insertRows(tx, "drops", project, rows)
    .onConflict((conflict) =>
      conflict
        .columns(["project", "sender", "reason"])
        .doUpdateSet((eb) => ({ events: eb.ref("excluded.events"), reportedAt: now }))
        .whereRef("excluded.events", ">", "drops.events"),
    )
    .execute();
}
