// Rewrites the stored JSON that quotes users' text and is not derived from calls.
import type { Transaction } from "../db/database";

type Rewrite = (json: string) => string;

export async function rewriteAlerts(tx: Transaction, project: string, rewrite: Rewrite): Promise<void> {
  for (const { id, details } of await tx
    .selectFrom("alerts")
    .select(["id", "details"])
    .where("project", "=", project)
    .execute())
    await tx
      .updateTable("alerts")
      .set({ details: rewrite(details) })
      .where((eb) => eb.and({ project, id }))
      .execute();
  for (const { id, notice } of await tx
    .selectFrom("alertDeliveries")
    .select(["id", "notice"])
    .where("project", "=", project)
    .execute())
    await tx
      .updateTable("alertDeliveries")
      .set({ notice: rewrite(notice) })
      .where((eb) => eb.and({ project, id }))
      .execute();
}

export async function rewriteDefinitions(tx: Transaction, project: string, rewrite: Rewrite): Promise<void> {
  const versions = await tx
    .selectFrom("toolVersions")
    .select(["tool", "version", "definition"])
    .where("project", "=", project)
    .execute();
  for (const { tool, version, definition } of versions) {
    if (definition === null) continue;
    await tx
      .updateTable("toolVersions")
      .set({ definition: rewrite(definition) })
      .where((eb) => eb.and({ project, tool, version }))
      .execute();
  }
}
