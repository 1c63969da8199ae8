import type { DropReport } from "../../core/event";
import type { Table } from "../db/table";
import type { Database } from "../db/database";

const MAX_REASONS = 20;

const DROPS: Table<{ sender: string; reason: string; events: number; reportedAt: number }> = {
  name: "drops",
  key: ["sender", "reason"],
  columns: { sender: "TEXT", reason: "TEXT", events: "BIGINT", reportedAt: "BIGINT" },
};

/** A sender reports totals, so the highest report stands. */
export async function storeDrops(
  db: Database,
  project: string,
  { sender, reasons }: DropReport,
  now: number,
): Promise<void> {
  const rows = Object.entries(reasons)
    .filter(([, events]) => events > 0)
    .slice(0, MAX_REASONS)
    .map(([reason, events]) => ({ sender, reason, events, reportedAt: now }));
  if (rows.length === 0) return;
  await db.write((tx) =>
    tx.insert(
      DROPS,
      project,
      rows,
      "DO UPDATE SET events = excluded.events, reported_at = excluded.reported_at WHERE excluded.events > drops.events",
    ),
  );
}
