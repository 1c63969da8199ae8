import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { MINUTE } from "../../core/durations";
import { engineOf, type Database, type Reader } from "./database";
import { isColumnNotReady } from "./errors";

const COLUMN_WAIT = 5 * MINUTE;
const POLL_MS = 250;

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

/** The one table that schema.prisma does not describe, since it is made before any migration. */
const withLedger = (db: Reader) => db.withTables<{ toolfaultMigrations: { name: string } }>();

export async function appliedMigrations(db: Reader): Promise<string[]> {
  return (await withLedger(db).selectFrom("toolfaultMigrations").select("name").execute()).map(
    ({ name }) => name,
  );
}

export async function migrate(db: Database, migrations: Migration[]): Promise<void> {
  const createLedger = () =>
    db.write((tx) =>
      sql`CREATE TABLE IF NOT EXISTS toolfault_migrations (name TEXT PRIMARY KEY)`.execute(tx),
    );
  // On PostgreSQL this fails once if another server makes the table at the same moment.
  await createLedger().catch(createLedger);

  const applied = await appliedMigrations(db);
  const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
  if (unknown) {
    throw new Error(
      `This database is from a newer toolfault (it has migration ${unknown}). It was not changed. Upgrade toolfault to open it.`,
    );
  }
  for (const migration of migrations) if (!applied.includes(migration.name)) await apply(db, migration);
}

/** Of two servers that start together, one fails here, is rolled back, and finds the work done. */
async function apply(db: Database, migration: Migration, deadline = Date.now() + COLUMN_WAIT): Promise<void> {
  const { name, statements } = migration;
  try {
    await db.write(async (tx) => {
      for (const statement of statements) await sql.raw(statement).execute(tx);
      // Last, because CockroachDB changes no table in a transaction that has written a row.
      await withLedger(tx).insertInto("toolfaultMigrations").values({ name }).execute();
    });
  } catch (error) {
    if ((await appliedMigrations(db)).includes(name)) return;
    // CockroachDB adds a column after the commit, so another server's last migration may be recorded but not finished.
    if (!isColumnNotReady(error) || Date.now() > deadline || !(await isCockroach(db))) throw error;
    await sleep(POLL_MS);
    await apply(db, migration, deadline);
  }
}

async function isCockroach(db: Reader): Promise<boolean> {
  if (engineOf(db) === "sqlite") return false;
  return (await sql`SELECT 1 WHERE version() LIKE 'CockroachDB%'`.execute(db)).rows.length > 0;
}
