import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Moves the default spool of this process and its children to a new folder. Gives the function that deletes it. */
export function useScratchDataHome(): () => void {
  const folder = (process.env.XDG_DATA_HOME = mkdtempSync(join(tmpdir(), "toolfault-data-")));
  return () => rmSync(folder, { recursive: true, force: true });
}
