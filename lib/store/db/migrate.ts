import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sql, { raw } from "sql-template-tag";
import type { Database } from "./database";

export interface Migration {
  name: string;
  statements: string[];
}

export function readMigrations(folder: string): Migration[] {
  return readdirSync(folder)
    .filter((name) => /^\d{4}_/.test(name))
    .sort()
    .map((name) => {
      const text = readFileSync(join(folder, name, "migration.sql"), "utf8");
      const statements = text.replace(/^\s*--.*$/gm, "").split(/;\s*$/m);
      return { name, statements: statements.map((statement) => statement.trim()).filter(Boolean) };
    });
}

export async function migrate(db: Database, migrations: Migration[]): Promise<void> {
  const createLedger = (): Promise<number> =>
    db.write((tx) =>
      tx.execute(sql`CREATE TABLE IF NOT EXISTS toolfault_migrations (name TEXT PRIMARY KEY)`),
    );
  // On PostgreSQL this fails once if another server makes the table at the same moment.
  await createLedger().catch(createLedger);

  const applied = await db.query<{ name: string }>(sql`SELECT name FROM toolfault_migrations`);
  const unknown = applied.find(({ name }) => !migrations.some((migration) => migration.name === name));
  if (unknown) {
    throw new Error(
      `This database is from a newer toolfault (it has migration ${unknown.name}). It was not changed. Upgrade toolfault to open it.`,
    );
  }

  for (const migration of migrations) {
    if (!applied.some(({ name }) => name === migration.name)) await apply(db, migration);
  }
}

/** Of two servers that start together, one fails here, is rolled back, and finds the work done. */
async function apply(db: Database, { name, statements }: Migration): Promise<void> {
  try {
    await db.write(async (tx) => {
      for (const statement of statements) await tx.execute(raw(statement));
      // Last, because CockroachDB changes no table in a transaction that has written a row.
      await tx.execute(sql`INSERT INTO toolfault_migrations (name) VALUES (${name})`);
    });
  } catch (error) {
    const done = await db.query(sql`SELECT name FROM toolfault_migrations WHERE name = ${name}`);
    if (done.length === 0) throw error;
  }
}
