import type { Reader } from "../db/database";

export async function hasTool(db: Reader, project: string, name: string): Promise<boolean> {
  const tool = db.selectFrom("tools").select("name").where("project", "=", project).where("name", "=", name);
  return (await tool.executeTakeFirst()) !== undefined;
}
