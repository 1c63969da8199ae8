import { existsSync } from "node:fs";
import Sqlite from "better-sqlite3";

/** Copies a SQLite database as it is at one moment, and holds up none of its writers. */
export function copySqliteFile(from: string, to: string): void {
  read(from, (db) => db.prepare("VACUUM INTO ?").run(to));
}

export function callsIn(file: string): number {
  return read(file, (db) => db.prepare("SELECT count(*) FROM calls").pluck().get() as number);
}

function read<Result>(file: string, work: (db: Sqlite.Database) => Result): Result {
  if (!existsSync(file)) throw new Error(`there is no database at ${file}`);
  const db = new Sqlite(file, { readonly: true });
  try {
    if (!db.prepare("SELECT 1 FROM sqlite_master WHERE name = 'toolfault_migrations'").get())
      throw new Error(`${file} is not a toolfault database`);
    return work(db);
  } finally {
    db.close();
  }
}
