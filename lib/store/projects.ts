import type { Database, Reader, Transaction } from "./db/database";

/**
 * A transaction that has the project to itself, and is given its revision. Every change to calls and to what derives from
 * them runs in one, so none needs another lock. Waiting for the row is fair, so no server starves another.
 */
export function inProject<Result>(
  db: Database,
  project: string,
  work: (tx: Transaction, revision: number) => Promise<Result>,
): Promise<Result> {
  return db.write(async (tx) => {
    const { revision } = await tx
      .insertInto("projects")
      .values({ name: project, receivedAt: 0 })
      .onConflict((conflict) =>
        conflict.column("name").doUpdateSet((eb) => ({ revision: eb.ref("projects.revision") })),
      )
      .returning("revision")
      .executeTakeFirstOrThrow();
    return work(tx, revision);
  });
}

export async function revisionOf(db: Reader, project: string): Promise<number> {
  return (
    (await db.selectFrom("projects").select("revision").where("name", "=", project).executeTakeFirst())
      ?.revision ?? 0
  );
}

/** Notes that something which classification depends on has changed. */
export async function raiseRevision(tx: Transaction, project: string): Promise<void> {
  await tx
    .updateTable("projects")
    .set((eb) => ({ revision: eb("revision", "+", 1) }))
    .where("name", "=", project)
    .execute();
}

export async function setReceivedAt(tx: Transaction, project: string, receivedAt: number): Promise<void> {
  await tx.updateTable("projects").set({ receivedAt }).where("name", "=", project).execute();
}
