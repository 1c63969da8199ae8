import fs from "node:fs";
import { dirname } from "node:path";

/** Node's recursive `mkdir` never returns under a folder, such as `/proc`, that exists and answers ENOENT. */
export function makeFolder(folder: string, mode?: number): void {
  if (fs.existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder), mode);
  try {
    fs.mkdirSync(folder, { mode });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}
