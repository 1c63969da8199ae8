import { sql } from "kysely";
import type { CallPage } from "../../api/calls";
import type { Reader } from "../db/database";
import { cursorAt, type Position } from "./cursor";
import { all, eb, unindexed } from "./filter";
import { callsById, toClassified } from "./classified-calls";

const time = unindexed(eb.ref("c.at"));

const positionsIn = (db: Reader, project: string, conversation: string) =>
  db
    .selectFrom("calls as c")
    .select(["c.at", "c.seq", "c.id"])
    .where(eb.and({ "c.project": project, "c.conversation": conversation }));

/** One page of a conversation's calls, oldest first. */
export async function conversationCalls(
  db: Reader,
  project: string,
  conversation: string,
  { after, limit }: { after?: Position; limit: number },
): Promise<CallPage> {
  const found = await positionsIn(db, project, conversation)
    .where(all(after && sql<boolean>`(${time}, c.seq, c.id) > (${after.at}, ${after.seq}, ${after.id})`))
    .orderBy(time)
    .orderBy("c.seq")
    .orderBy("c.id")
    .limit(limit + 1)
    .execute();
  const ids = found.slice(0, limit).map(({ id }) => id);
  return {
    calls: (await callsById(db, project, ids)).map(toClassified),
    next: found.length > limit ? cursorAt(found[limit - 1]!) : null,
  };
}

/** The cursor of a page that has the call `id` after `before` others. Undefined if that is the first page. */
export async function cursorAround(
  db: Reader,
  project: string,
  conversation: string,
  { id, before }: { id: string; before: number },
): Promise<string | undefined> {
  const calls = positionsIn(db, project, conversation);
  const call = await calls.where("c.id", "=", id).executeTakeFirst();
  const start =
    call &&
    (await calls
      .where(sql<boolean>`(${time}, c.seq, c.id) < (${call.at}, ${call.seq}, ${call.id})`)
      .orderBy(time, "desc")
      .orderBy("c.seq", "desc")
      .orderBy("c.id", "desc")
      .limit(1)
      .offset(before)
      .executeTakeFirst());
  return start && cursorAt(start);
}
