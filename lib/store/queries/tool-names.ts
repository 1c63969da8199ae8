import sql from "sql-template-tag";
import type { Reader } from "../db/database";

/** A project's busiest tools, for a filter to offer. */
export async function toolNames(db: Reader, project: string): Promise<string[]> {
  const tools = await db.query<{ name: string }>(
    sql`SELECT name FROM tools WHERE project = ${project} ORDER BY calls DESC LIMIT 1000`,
  );
  return tools.map(({ name }) => name);
}
