import type { Database } from "./db/database";

export async function storeSession(db: Database, hash: string, endsAt: number, now: number): Promise<void> {
  await db.writeModels(async ({ session }) => {
    await session.deleteMany({ where: { endsAt: { lte: now } } });
    await session.create({ data: { hash, endsAt } });
  });
}

export async function hasSession(db: Database, hash: string, now: number): Promise<boolean> {
  return (await db.readModels(({ session }) => session.count({ where: { hash, endsAt: { gt: now } } }))) > 0;
}

export async function deleteSession(db: Database, hash: string): Promise<void> {
  await db.writeModels(({ session }) => session.deleteMany({ where: { hash } }));
}
