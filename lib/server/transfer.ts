import { backUp } from "../store/transfer/backup";
import { restore } from "../store/transfer/restore";
import { describeLocation, reasonOf, shippedMigrations } from "./open-store";
import { readSettings, type ServeOptions } from "./settings";

interface Transferred {
  calls: number;
  database: string;
}

export async function backUpStore(file: string, options: ServeOptions): Promise<Transferred> {
  const { location } = readSettings(options, process.env);
  const database = describeLocation(location);
  const { calls } = await backUp(location, file, shippedMigrations()).catch(explain(`back up ${database}`));
  return { calls, database };
}

export async function restoreStore(file: string, options: ServeOptions): Promise<Transferred> {
  const { location } = readSettings(options, process.env);
  const database = describeLocation(location);
  const { calls } = await restore(file, location, shippedMigrations()).catch(
    explain(`restore ${file} to ${database}`),
  );
  return { calls, database };
}

const explain = (action: string) => (error: unknown) => {
  throw new Error(`Cannot ${action}: ${reasonOf(error)}`, { cause: error });
};
