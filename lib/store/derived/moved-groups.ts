import type { Reader, Transaction } from "../db/database";
import { upsertRows } from "../db/rows";

const MAX_MOVES = 10;

/** Notes that failures of the group `id` are now in `movedTo`. */
export function recordMove(tx: Transaction, project: string, id: string, movedTo: string): Promise<void> {
  return upsertRows(tx, "movedGroups", project, [{ id, movedTo }], { key: ["id"] });
}

export async function countFailures(db: Reader, project: string, problem: string): Promise<number> {
  const { failures } = await db
    .selectFrom("problemCalls")
    .select((eb) => eb.fn.countAll<number>().as("failures"))
    .where((eb) => eb.and({ project, problem }))
    .executeTakeFirstOrThrow();
  return failures;
}

/** What a user did to a group, if anything. */
export async function decisionsOn(db: Reader, project: string, tool: string, id: string) {
  const triage = await db
    .selectFrom("triage")
    .select(["state", "changedAt"])
    .where((eb) => eb.and({ project, problem: id }))
    .executeTakeFirst();
  const correction = await db
    .selectFrom("corrections")
    .select("class")
    .where((eb) => eb.and({ project, tool, groupId: id }))
    .executeTakeFirst();
  return { triage, correction };
}

/** The group itself while it has failures, else the one that they moved to. */
export async function currentGroupId(db: Reader, project: string, linked: string): Promise<string> {
  let id = linked;
  for (let moves = 0; moves < MAX_MOVES; moves++) {
    const move = await db
      .selectFrom("movedGroups")
      .select("movedTo")
      .where((eb) => eb.and({ project, id }))
      .where(({ not, exists }) =>
        not(
          exists(
            db
              .selectFrom("problemCalls")
              .select("id")
              .where((eb) => eb.and({ project, problem: id })),
          ),
        ),
      )
      .executeTakeFirst();
    if (!move) break;
    id = move.movedTo;
  }
  return id;
}
