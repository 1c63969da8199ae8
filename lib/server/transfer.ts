import { encryptStoredSecrets, findKeyProblem } from "../store/alerts/secrets";
import { backUp } from "../store/transfer/backup";
import { restore } from "../store/transfer/restore";
import { describeLocation, reasonOf, shippedMigrations } from "./open-store";
import { keySourceOf } from "./secret-key";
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

/** `keyProblem` says why the restored destinations cannot be sent to yet. */
export async function restoreStore(
  file: string,
  options: ServeOptions,
): Promise<Transferred & { keyProblem?: string }> {
  const settings = readSettings(options, process.env);
  const [database, keys] = [describeLocation(settings.location), keySourceOf(settings)];
  let keyProblem: string | undefined;
  const { calls } = await restore(file, settings.location, shippedMigrations(), async (copy) => {
    // Before any row is copied, so that a plain secret of an older backup never reaches the database.
    await encryptStoredSecrets(copy, keys);
    keyProblem = await findKeyProblem(copy, keys);
  }).catch(explain(`restore ${file} to ${database}`));
  return { calls, database, keyProblem };
}

const explain = (action: string) => (error: unknown) => {
  throw new Error(`Cannot ${action}: ${reasonOf(error)}`, { cause: error });
};
