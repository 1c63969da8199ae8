import { setTimeout as sleep } from "node:timers/promises";
import { connect, type Location } from "./connect";
import type { Database } from "./database";
import { isConflict } from "./errors";
import { migrate, type Migration } from "./migrate";

const MAX_ATTEMPTS = 8;

export async function openDatabase(location: Location, migrations: Migration[]): Promise<Database> {
  const connected = await connect(location);
  const database: Database = {
    ...connected,
    write: (work) => againAfterConflicts(() => connected.write(work)),
    writeModels: (work) => againAfterConflicts(() => connected.writeModels(work)),
  };
  try {
    await migrate(database, migrations);
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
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
