import type { Reader } from "../db/database";

/** A project's busiest tools, for a filter to offer. */
export async function toolNames(db: Reader, project: string): Promise<string[]> {
  const tools = await db.models.tool.findMany({
    where: { project },
    select: { name: true },
    orderBy: { calls: "desc" },
    take: 1_000,
  });
  return tools.map(({ name }) => name);
}
