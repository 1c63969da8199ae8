import sql from "sql-template-tag";
import type { Reader } from "../db/database";

export async function hasTool(db: Reader, project: string, name: string): Promise<boolean> {
  return (
    (await db.query(sql`SELECT name FROM tools WHERE project = ${project} AND name = ${name}`)).length > 0
  );
}
