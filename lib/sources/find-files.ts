import type { Stats } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { fileProblem } from "./text-stream";

export type FoundFile = { path: string; stats: Stats } | { path: string; problem: string };

const NEVER_LOGS = new Set([".git", "node_modules"]);

/** The files at or under the paths, each once and in a fixed order, whatever their extension. */
export async function* findFiles(paths: readonly string[]): AsyncGenerator<FoundFile> {
  const seen = new Set<string>();
  async function* visit(path: string, named: boolean): AsyncGenerator<FoundFile> {
    try {
      const stats = await stat(path);
      // Inside a folder, a pipe or a device would never end.
      if (!stats.isFile() && !stats.isDirectory()) return named ? yield { path, stats } : undefined;
      const real = await realpath(path);
      if (seen.has(real)) return;
      seen.add(real);
      if (stats.isFile()) return yield { path, stats };
      for (const name of (await readdir(path)).sort()) {
        if (!NEVER_LOGS.has(name)) yield* visit(join(path, name), false);
      }
    } catch (error) {
      yield { path, problem: fileProblem(error) };
    }
  }
  for (const path of paths) yield* visit(path, true);
}
