import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe } from "vitest";
import type { Location } from "../db/connect";
import type { Database } from "../db/database";
import { readMigrations } from "../db/migrate";
import { openDatabase } from "../db/open";

export const MIGRATIONS = readMigrations(join(import.meta.dirname, "../../../prisma/migrations"));
export const POSTGRES_URL = process.env.TOOLFAULT_TEST_DATABASE_URL;

export interface Scratch {
  location: Location;
  remove(): Promise<void>;
}

export async function scratchSqlite(): Promise<Scratch> {
  const folder = mkdtempSync(join(tmpdir(), "toolfault-store-"));
  return {
    location: { file: join(folder, "toolfault.db") },
    remove: async () => rmSync(folder, { recursive: true }),
  };
}

export async function scratchPostgres(serverUrl = POSTGRES_URL!): Promise<Scratch> {
  const name = `toolfault_${randomUUID().replaceAll("-", "")}`;
  const run = async (statement: string) => {
    const client = new pg.Client(serverUrl);
    await client.connect();
    await client.query(statement).finally(() => client.end());
  };
  await run(`CREATE DATABASE ${name}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return { location: { url: url.href }, remove: () => run(`DROP DATABASE ${name}`) };
}

/** Declares the same tests for each engine, on a new database. PostgreSQL's are skipped without a server. */
export function onEachEngine(title: string, tests: (store: { db: Database; location: Location }) => void) {
  const engines = [
    { name: "SQLite", create: scratchSqlite, skip: false },
    {
      name: POSTGRES_URL ? "PostgreSQL" : "PostgreSQL (set TOOLFAULT_TEST_DATABASE_URL to run)",
      create: scratchPostgres,
      skip: !POSTGRES_URL,
    },
  ];
  for (const { name, create, skip } of engines) {
    describe.skipIf(skip)(`${title} on ${name}`, () => {
      const store = {} as { db: Database; location: Location };
      let scratch: Scratch;
      beforeAll(async () => {
        scratch = await create();
        store.location = scratch.location;
        store.db = await openDatabase(scratch.location, MIGRATIONS);
      });
      afterAll(async () => {
        await store.db.close();
        await scratch.remove();
      });
      tests(store);
    });
  }
}
