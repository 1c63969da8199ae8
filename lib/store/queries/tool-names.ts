import type { Reader } from "../db/database";

/** A project's busiest tools, for a filter to offer. */
export async function toolNames(db: Reader, project: string): Promise<string[]> {
  const tools = await db
    .selectFrom("tools")
    .select("name")
    .where("project", "=", project)
    .orderBy("calls", "desc")
    .limit(1000)
    .execute();
  return tools.map(({ name }) => name);
}
