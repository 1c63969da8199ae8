import sql from "sql-template-tag";
import type { Reader } from "./db/database";

/** The projects that someone has set up, with a key, a rule or a destination, though they may have no calls. */
export async function configuredProjects(db: Reader): Promise<string[]> {
  const rows = await db.query<{ project: string }>(sql`
    SELECT project FROM api_keys UNION SELECT project FROM alert_rules UNION SELECT project FROM alert_destinations
    ORDER BY project`);
  return rows.map(({ project }) => project);
}

export async function countProjects(db: Reader): Promise<number> {
  const [row] = await db.query<{ projects: number }>(
    sql`SELECT count(*) AS projects FROM projects p WHERE EXISTS (SELECT 1 FROM tools t WHERE t.project = p.name)`,
  );
  return row?.projects ?? 0;
}
