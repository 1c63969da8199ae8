import type { Reader } from "./db/database";
import { countRows } from "./queries/filter";

/** The projects that someone has set up, with a key, a rule or a destination, though they may have no calls. */
export async function configuredProjects(db: Reader): Promise<string[]> {
  const rows = await db
    .selectFrom("apiKeys")
    .select("project")
    .union(db.selectFrom("alertRules").select("project"))
    .union(db.selectFrom("alertDestinations").select("project"))
    .orderBy("project")
    .execute();
  return rows.map(({ project }) => project);
}

export function countProjects(db: Reader): Promise<number> {
  return countRows(
    db
      .selectFrom("projects")
      .where("receivedAt", ">", 0)
      .where((eb) =>
        eb.exists(
          eb.selectFrom("tools").select("tools.name").whereRef("tools.project", "=", "projects.name"),
        ),
      ),
  );
}
