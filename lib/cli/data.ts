import { Command, Option } from "commander";
import { plural } from "../core/text";

interface Options {
  data?: string;
}

const dataOption = () =>
  new Option("--data <dir>", "the folder of the SQLite database (default: the user's data folder)");

/** These open the database themselves, and find it as `serve` does. */
export function dataCommands(): Command[] {
  return [
    new Command("backup")
      .description("copy the whole database to a new file, also while it is being served")
      .argument("<file>", "the SQLite file to write")
      .addOption(dataOption())
      .action(async (file: string, options: Options) => {
        const { backUpStore } = await import("../server/transfer");
        const { calls, database } = await backUpStore(file, options);
        console.log(`Backed up ${plural(calls, "call")} from ${database} to ${file}`);
      }),
    new Command("restore")
      .description("copy a backup into an empty database: SQLite, or the one at TOOLFAULT_DATABASE_URL")
      .argument("<file>", "a backup, or the toolfault.db of a data folder")
      .addOption(dataOption())
      .action(async (file: string, options: Options) => {
        const { restoreStore } = await import("../server/transfer");
        const { calls, database, keyProblem } = await restoreStore(file, options);
        console.log(`Restored ${plural(calls, "call")} from ${file} to ${database}`);
        if (keyProblem) console.error(keyProblem);
      }),
  ];
}
