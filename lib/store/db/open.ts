import { setTimeout as sleep } from "node:timers/promises";
import { connect, type Location } from "./connect";
import type { Database } from "./database";
import { isConflict } from "./errors";
import { migrate, type Migration } from "./migrate";

const MAX_ATTEMPTS = 8;

/** The database, migrated. Its transactions run again after a conflict. */
export async function openDatabase(location: Location, migrations: Migration[]): Promise<Database> {
  // A migration of a large table takes longer than a request may.
  const patient = retrying(await connect(location, true));
  await migrate(patient, migrations).catch(async (error: unknown) => {
    await patient.close();
    throw error;
  });
  if ("file" in location) return patient;
  await patient.close();
  return retrying(await connect(location));
}

function retrying(db: Database): Database {
  const { write, writeModels } = db;
  db.write = (work) => againAfterConflicts(() => write(work));
  db.writeModels = (work) => againAfterConflicts(() => writeModels(work));
  return db;
}

async function againAfterConflicts<Result>(transact: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await transact();
    } catch (error) {
      if (attempt === MAX_ATTEMPTS || !isConflict(error)) throw error;
      await sleep(Math.random() * 10 * 2 ** attempt);
    }
  }
}
