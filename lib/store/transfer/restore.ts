import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import type { Location } from "../db/connect";
import type { Database, Reader } from "../db/database";
import type { Migration } from "../db/migrate";
import { openDatabase } from "../db/open";
import { copyTables, tablesOf } from "./copy-tables";
import { inOwnTransaction } from "./own-transaction";
import { callsIn, copySqliteFile } from "./sqlite-file";

/** A login that was ended after the backup must stay ended, and a new file has nothing to wipe. */
const NOT_RESTORED = ["sessions", "wipe_requests"];

/** Copies a backup into an empty database of any engine: all of it, or nothing. `prepare` may change a copy of it first. */
export async function restore(
  file: string,
  target: Location,
  migrations: Migration[],
  prepare: (copy: Database) => Promise<void> = async () => {},
): Promise<{ calls: number }> {
  const scratch = await mkdtemp(join(tmpdir(), "toolfault-restore-"));
  try {
    // An older backup has to be migrated, which must not change the user's file.
    const copy = join(scratch, "copy.db");
    copySqliteFile(file, copy);
    const calls = callsIn(copy);
    const from = await openDatabase({ file: copy }, migrations);
    await prepare(from)
      .then(() => fill(target, from, migrations))
      .finally(() => from.close());
    return { calls };
  } finally {
    await rm(scratch, { recursive: true });
  }
}

async function fill(target: Location, from: Reader, migrations: Migration[]): Promise<void> {
  const tables = (await tablesOf(from)).filter(({ name }) => !NOT_RESTORED.includes(name));
  await (await openDatabase(target, migrations)).close();
  await inOwnTransaction(target, async (to) => {
    for (const { name } of tables) {
      const { rows } = await sql`SELECT 1 AS found FROM ${sql.raw(name)} LIMIT 1`.execute(to);
      if (rows.length > 0)
        throw new Error(`it is not empty (it has rows in ${name}). Restore into a new database`);
    }
    await copyTables(tables, from, to);
  });
}
