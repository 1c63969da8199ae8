import type { Row, Transaction } from "../db/database";
import { insertRows } from "../db/rows";

export type ConversationRow = Row<"conversations">;

/** Adds to the counts of conversations, and gives their totals by id. */
export async function countConversations(
  tx: Transaction,
  project: string,
  arriving: ConversationRow[],
): Promise<Map<string, ConversationRow>> {
  const rows = await insertRows(tx, "conversations", project, arriving)
    .onConflict((conflict) =>
      conflict.columns(["project", "id"]).doUpdateSet((eb) => ({
        events: eb("conversations.events", "+", eb.ref("excluded.events")),
        failedEvents: eb("conversations.failedEvents", "+", eb.ref("excluded.failedEvents")),
      })),
    )
    .returning(["id", "events", "failedEvents"])
    .execute();
  return new Map(rows.map((row) => [row.id, row]));
}
