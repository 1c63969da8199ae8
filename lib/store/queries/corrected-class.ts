import type { FailureClass } from "../../core/classes";
import type { Reader } from "../db/database";

/** The class that a user gave an error group, if one did. */
export async function correctedClass(
  db: Reader,
  project: string,
  { id, tool }: { id: string; tool: string },
): Promise<FailureClass | undefined> {
  const correction = await db
    .selectFrom("corrections")
    .select("class")
    .where((eb) => eb.and({ project, tool, groupId: id }))
    .executeTakeFirst();
  return correction?.class;
}
