import type { CallDetail } from "../../api/calls";
import type { Reader } from "../db/database";
import { conversationCalls } from "./conversation-calls";
import { callsById, toClassified } from "./classified-calls";

/** One call, where it belongs, and what happened next. */
export async function callDetail(db: Reader, project: string, id: string): Promise<CallDetail | undefined> {
  const [row] = await callsById(db, project, [id]);
  if (!row) return undefined;
  const [group, loop, [next], following] = await Promise.all([
    db
      .selectFrom("problems")
      .select(["id", "template"])
      .where((eb) => eb.and({ project, id: row.groupId ?? "" }))
      .executeTakeFirst(),
    db
      .selectFrom("runs")
      .select(["id", "isLoop"])
      .where((eb) => eb.and({ project, id: row.runId ?? "" }))
      .executeTakeFirst(),
    callsById(db, project, row.nextId === null ? [] : [row.nextId]),
    conversationCalls(db, project, row.conversation, { after: row, limit: 4 }),
  ]);
  return {
    ...toClassified(row),
    group: group && { id: group.id, template: group.template ?? "" },
    loop: loop?.isLoop ? loop.id : undefined,
    following: following.calls.map(({ call }) => call),
    nextOfTool: next && toClassified(next).call,
  };
}
