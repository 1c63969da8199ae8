import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import type { Location } from "../db/connect";
import type { Migration } from "../db/migrate";
import { openDatabase } from "../db/open";
import { copyTables, tablesOf } from "./copy-tables";
import { inOwnTransaction } from "./own-transaction";
import { callsIn, copySqliteFile } from "./sqlite-file";

/**
 * Writes a database of any engine, as it is at one moment, to a new SQLite file. The database is
 * only read, so an older one is not migrated. The file appears only once it is whole.
 */
export async function backUp(
  source: Location,
  file: string,
  migrations: Migration[],
): Promise<{ calls: number }> {
  if (existsSync(file)) throw new Error(`${file} exists already. Name a new file`);
  await mkdir(dirname(file), { recursive: true });
  const scratch = await mkdtemp(`${file}.partial-`);
  try {
    const draft = join(scratch, "backup.db");
    // It holds recorded inputs.
    await writeFile(draft, "", { mode: 0o600 });
    copySqliteFile("file" in source ? source.file : await dump(source, scratch, migrations), draft);
    const calls = callsIn(draft);
    await rename(draft, file);
    return { calls };
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** Gives the path of a working SQLite database in `folder`, with the server's rows. */
async function dump(source: Location, folder: string, migrations: Migration[]): Promise<string> {
  const copy = { file: join(folder, "dump.db") };
  await inOwnTransaction(source, async (from) => {
    await sql`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY`.execute(from);
    const { rows: applied } = await sql<{ name: string }>`SELECT name FROM toolfault_migrations`.execute(
      from,
    );
    const known = migrations.filter((migration) => applied.some(({ name }) => name === migration.name));
    if (known.length < applied.length)
      throw new Error("it is from a newer toolfault. Back it up with that one");
    await (await openDatabase(copy, known)).close();
    await inOwnTransaction(copy, async (to) => copyTables(await tablesOf(to), from, to));
  });
  return copy.file;
}
