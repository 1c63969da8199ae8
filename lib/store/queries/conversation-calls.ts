import sql from "sql-template-tag";
import type { CallPage } from "../../api/calls";
import { all } from "../db/clauses";
import type { Reader } from "../db/database";
import { cursorAt, type Position } from "./cursor";
import { callsById, toJudged } from "./judged-calls";

/** One page of a conversation's calls, oldest first. */
export async function conversationCalls(
  db: Reader,
  project: string,
  conversation: string,
  { after, limit }: { after?: Position; limit: number },
): Promise<CallPage> {
  // The sums keep the planner from walking the index of all calls by time.
  const found = await db.query<Position>(sql`
    SELECT at, seq, id FROM calls
    WHERE ${all(sql`project = ${project} AND conversation = ${conversation}`, after && sql`(at + 0, seq, id) > (${after.at}, ${after.seq}, ${after.id})`)}
    ORDER BY at + 0, seq, id LIMIT ${limit + 1}`);
  const page = found.slice(0, limit);
  const last = found.length > limit ? page.at(-1) : undefined;
  const rows = await callsById(
    db,
    project,
    page.map(({ id }) => id),
  );
  return { calls: rows.map(toJudged), next: last ? cursorAt(last) : null };
}
