import type { Scope } from "../../api/filters";
import type { VersionChange } from "../../api/schemas";
import { formatTime } from "../../core/time";
import type { Reader } from "../db/database";
import { within } from "./filter";

const MAX_CHANGES = 100;

/** The changes of definition within the range, oldest first: of one tool, or of all. */
export async function versionChanges(db: Reader, scope: Scope, tool = scope.tool): Promise<VersionChange[]> {
  const rows = await db
    .selectFrom("toolVersions as later")
    .select(["later.tool", "later.version", "later.firstAt"])
    .where((eb) =>
      eb.and([
        eb.and({ "later.project": scope.project, "later.tool": tool }),
        within(eb.ref("later.firstAt"), scope),
        eb.exists(
          eb
            .selectFrom("toolVersions as earlier")
            .select("earlier.version")
            .whereRef("earlier.project", "=", "later.project")
            .whereRef("earlier.tool", "=", "later.tool")
            .whereRef("earlier.firstAt", "<", "later.firstAt"),
        ),
      ]),
    )
    .orderBy("later.firstAt", "desc")
    .orderBy("later.tool")
    .limit(MAX_CHANGES)
    .execute();
  return rows.reverse().map(({ firstAt, ...change }) => ({ ...change, at: formatTime(firstAt ?? 0) }));
}
