import type { Stats } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isPacked } from "../../sources/bytes";
import { findFiles } from "../../sources/find-files";
import { GrowingFile } from "../../sources/growing-file";
import { NOT_UTF8 } from "../../sources/json/splitter";
import type { LogReader } from "../../sources/log-reader";
import { textStream } from "../../sources/text-stream";
import { isSiblingTools, type Importer } from "./importer";

interface Followed {
  path: string;
  log: LogReader;
  place: GrowingFile;
  /** Its size and time when it was last read. */
  stamp?: string;
}

/** A file keeps its inode when rotation renames it. */
const identityOf = (path: string, { dev, ino }: Stats) => (ino ? `${dev}:${ino}` : path);

/** Follows the files under some paths by polling, which works alike on every system and on network drives. */
export class Watcher {
  readonly #paths: readonly string[];
  readonly #importer: Importer;
  readonly #followed = new Map<string, Followed>();
  /** Problems that were already reported, and those still to report. */
  readonly #reported = new Set<string>();
  readonly #news: string[] = [];

  constructor(paths: readonly string[], importer: Importer) {
    this.#paths = paths;
    this.#importer = importer;
  }

  /** Reads and sends what was written since the last poll. Names each path that cannot be read, once. */
  async poll(): Promise<string[]> {
    const present = new Map<string, { path: string; stats: Stats }>();
    for await (const found of findFiles(this.#paths)) {
      if ("problem" in found) this.#tell(found.path, found.problem);
      else if (isSiblingTools(found.path)) await this.#importer.siblingTools(found.path);
      else if (found.stats.isFile()) present.set(identityOf(found.path, found.stats), found);
    }
    // Older text first: a call may be in the rotated file and its result in the new one.
    for (const [identity, file] of this.#followed) {
      const found = present.get(identity);
      present.delete(identity);
      await (found ? this.#catchUp(identity, found.path, found.stats) : this.#retire(identity, file));
    }
    for (const [identity, { path, stats }] of present) await this.#catchUp(identity, path, stats);
    await this.#importer.flush();
    return this.#news.splice(0);
  }

  #tell(path: string, problem: string): void {
    const text = `${path}: ${problem}`;
    if (!this.#reported.has(text)) this.#news.push(text);
    this.#reported.add(text);
  }

  async #catchUp(identity: string, path: string, stats: Stats): Promise<void> {
    const stamp = `${stats.size} ${stats.mtimeMs}`;
    const known = this.#followed.get(identity);
    if (known) known.path = path;
    if (known?.stamp === stamp) return;

    const packed = await isPacked(path).catch(() => false);
    const continues = known && !packed && (await known.place.isIntact(path).catch(() => true));
    if (known && !continues) this.#importer.close(known.log);
    const file = continues
      ? known
      : { path, log: await this.#importer.open(path, 0), place: new GrowingFile() };
    this.#followed.set(identity, { ...file, stamp });
    file.log.fileTime = stats.mtimeMs;
    await this.#importer.feed(file.log, packed ? textStream(path) : file.place.readNewText(path));
    file.log.input.flush();
    if (file.log.problems.unreadable) this.#tell(path, file.log.problems.unreadable.cause);
    if (file.log.input.notUtf8) this.#tell(path, NOT_UTF8);
  }

  /** A file that was renamed out of sight may have last lines that were not read yet. */
  async #retire(identity: string, file: Followed): Promise<void> {
    const folder = dirname(file.path);
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name);
      const stats = await stat(path).catch(() => undefined);
      if (stats?.isFile() && identityOf(path, stats) === identity) await this.#catchUp(identity, path, stats);
    }
    this.#importer.close((this.#followed.get(identity) ?? file).log);
    this.#followed.delete(identity);
  }
}
