import type { Database } from "./database";

/** A SQLite file, or the URL of a PostgreSQL or CockroachDB database. */
export type Location = { file: string } | { url: string };

/** The database as it is, not migrated. Its transactions run once. */
export async function connect(location: Location): Promise<Database> {
  return "file" in location
    ? (await import("./sqlite/connect")).connectSqlite(location.file)
    : (await import("./postgres")).connectPostgres(location.url);
}
