import { sql } from "kysely";
import type { Reader, Row } from "../db/database";
import { all, eb, unindexed } from "./filter";

type Call = Pick<Row<"calls">, "conversation" | "tool" | "at" | "seq" | "turn">;

/** The first other tool that the conversation called between two calls, in a turn of its own. */
export async function otherToolBetween(
  db: Reader,
  project: string,
  first: Call,
  last: Call,
): Promise<string | undefined> {
  const time = unindexed(eb.ref("c.at"));
  const other = await db
    .selectFrom("calls as c")
    .select("c.tool")
    .where(
      all(
        eb.and({ "c.project": project, "c.conversation": first.conversation }),
        eb("c.tool", "<>", first.tool),
        sql<boolean>`(${time}, c.seq) > (${first.at}, ${first.seq}) AND (${time}, c.seq) < (${last.at}, ${last.seq})`,
        eb("c.turn", "is", null).or("c.turn", "not in", [first.turn ?? "", last.turn ?? ""]),
      ),
    )
    .orderBy(time)
    .orderBy("c.seq")
    .limit(1)
    .executeTakeFirst();
  return other?.tool;
}
