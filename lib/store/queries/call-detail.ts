import sql from "sql-template-tag";
import type { CallDetail } from "../../api/calls";
import type { Reader } from "../db/database";
import { conversationCalls } from "./conversation-calls";
import { callsById, toJudged } from "./judged-calls";

/** One call, where it belongs, and what happened next. */
export async function callDetail(db: Reader, project: string, id: string): Promise<CallDetail | undefined> {
  const [row] = await callsById(db, project, [id]);
  if (!row) return undefined;
  const [[group], [loop], [next], following] = await Promise.all([
    db.query<{ id: string; template: string }>(
      sql`SELECT id, template FROM problems WHERE project = ${project} AND id = ${row.groupId}`,
    ),
    db.query<{ id: string }>(
      sql`SELECT id FROM runs WHERE project = ${project} AND id = ${row.runId} AND is_loop`,
    ),
    callsById(db, project, row.nextId === null ? [] : [row.nextId]),
    conversationCalls(db, project, row.conversation, { after: row, limit: 4 }),
  ]);
  return {
    ...toJudged(row),
    group,
    loop: loop?.id,
    following: following.calls.map(({ call }) => call),
    nextOfTool: next && toJudged(next).call,
  };
}
