import type { Reader } from "../db/database";

export async function hasTool(db: Reader, project: string, name: string): Promise<boolean> {
  return (await db.models.tool.count({ where: { project, name } })) > 0;
}
