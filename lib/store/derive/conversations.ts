import sql from "sql-template-tag";
import { addition, type Table } from "../db/bulk";
import type { Transaction } from "../db/database";

export interface ConversationRow {
  id: string;
  events: number;
  failedEvents: number;
}

const CONVERSATIONS: Table<ConversationRow> = {
  name: "conversations",
  key: ["id"],
  columns: { id: "TEXT", events: "BIGINT", failedEvents: "BIGINT" },
};

/** Locks conversations until the commit, adds to their counts, and gives the totals. */
export async function lockConversations(
  tx: Transaction,
  project: string,
  arriving: ConversationRow[],
): Promise<Map<string, ConversationRow>> {
  const rows = await tx.query<ConversationRow>(
    addition(
      tx.engine,
      CONVERSATIONS,
      project,
      arriving,
      ["events", "failedEvents"],
      sql`RETURNING id, events, failed_events`,
    ),
  );
  return new Map(rows.map((row) => [row.id, row]));
}
