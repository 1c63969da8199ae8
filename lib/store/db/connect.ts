import type { Database } from "./database";

/** A SQLite file, or a PostgreSQL or CockroachDB database and the most connections to open to it. */
export type Location = { file: string } | { url: string; poolSize?: number };

/** The database as it is, not migrated. Its transactions run once. With `isPatient`, a statement may take any time. */
export async function connect(location: Location, isPatient = false): Promise<Database> {
  return "file" in location
    ? (await import("./sqlite/connect")).connectSqlite(location.file)
    : (await import("./postgres/connect")).connectPostgres(location, isPatient);
}
