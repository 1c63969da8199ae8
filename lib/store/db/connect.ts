import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { ClientBase } from "pg";
import type { PrismaClient } from "../generated/sqlite/client";
import type { Engine } from "./database";
import { threadedReader, threadedWriter, type SqliteAdapter } from "./threaded-sqlite";

/** A SQLite file, or the URL of a PostgreSQL or CockroachDB database. */
export type Location = { file: string } | { url: string };

export interface Connections {
  engine: Engine;
  reader: PrismaClient;
  reports: PrismaClient;
  writer: PrismaClient;
}

export const WRITER_PRAGMAS = [
  "journal_mode = WAL",
  "synchronous = FULL",
  "cache_size = -65536",
  "secure_delete = ON",
];

/** The writer goes last, so that it is the one to fold SQLite's log into the file. */
export async function disconnect({ reader, reports, writer }: Connections): Promise<void> {
  for (const client of [reports, reader, writer]) await client.$disconnect();
}

export function connect(location: Location): Promise<Connections> {
  return "file" in location ? connectSqlite(location.file) : connectPostgres(location.url);
}

async function connectSqlite(file: string): Promise<Connections> {
  const { PrismaBetterSqlite3 } = await import("@prisma/adapter-better-sqlite3");
  const { PrismaClient } = await import("../generated/sqlite/client");
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const url = `file:${file}`;
  const open = async (adapter: SqliteAdapter, ...pragmas: string[]): Promise<PrismaClient> => {
    const client = new PrismaClient({ adapter });
    for (const pragma of pragmas) await client.$queryRawUnsafe(`PRAGMA ${pragma}`);
    return client;
  };
  // A client has one connection, so reads need their own or they would see uncommitted writes.
  return {
    engine: "sqlite",
    writer: await open(threadedWriter(url), ...WRITER_PRAGMAS),
    reader: await open(new PrismaBetterSqlite3({ url }), "query_only = ON"),
    reports: await open(threadedReader(url)),
  };
}

async function connectPostgres(url: string): Promise<Connections> {
  const { PrismaPg } = await import("@prisma/adapter-pg");
  const { PrismaClient: PostgresClient } = await import("../generated/postgresql/client");
  const open = (max: number): PrismaClient => {
    const adapter = new PrismaPg({
      connectionString: url,
      max,
      connectionTimeoutMillis: 5_000,
      onConnect: turnOffJit,
    });
    return new PostgresClient({ adapter }) as unknown as PrismaClient;
  };
  return { engine: "postgresql", writer: open(8), reader: open(4), reports: open(8) };
}

/** Compiling a query takes ten times as long as running it. CockroachDB has no such setting, and refuses. */
async function turnOffJit(client: ClientBase): Promise<void> {
  await client.query("SET jit = off").catch(() => {});
}
