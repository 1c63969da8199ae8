import { adding } from "../db/bulk";
import type { Table } from "../db/table";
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
  const onConflict = `${adding(CONVERSATIONS, ["events", "failedEvents"])} RETURNING id, events, failed_events`;
  const rows = await tx.insert<ConversationRow, ConversationRow>(
    CONVERSATIONS,
    project,
    arriving,
    onConflict,
  );
  return new Map(rows.map((row) => [row.id, row]));
}
