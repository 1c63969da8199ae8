import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import type { Location } from "../db/connect";

export const POSTGRES_URL = process.env.TOOLFAULT_TEST_DATABASE_URL;

export interface Scratch {
  location: Location;
  remove(): Promise<void>;
}

export async function scratchSqlite(): Promise<Scratch> {
  const folder = mkdtempSync(join(tmpdir(), "toolfault-store-"));
  return {
    location: { file: join(folder, "toolfault.db") },
    remove: async () => rmSync(folder, { recursive: true, force: true }),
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
