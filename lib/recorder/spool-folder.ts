import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { makeFolder } from "./make-folder";
import type { SpoolPlace } from "./spool-place";

/** A file this old is abandoned even if its process id is in use, since no file is written to for so long. */
const ABANDONED_MS = 600_000;

/** Spools that are open in this process. One of an earlier process can have the same process id. */
const openSpools = new Set<string>();

/** The files of one destination: makes them, and finds those whose writer has gone. Its methods throw disk errors. */
export class SpoolFolder {
  readonly #place: SpoolPlace;
  readonly #id = randomUUID().slice(0, 8);
  readonly #taken = new Set<string>();
  #made = 0;

  constructor(place: SpoolPlace) {
    this.#place = place;
  }

  /** A new file that only this user can read, open for appending. */
  create(): { path: string; descriptor: number } {
    openSpools.add(this.#id);
    const name = `${this.#place.prefixes[0]}${process.pid}-${this.#id}-${this.#made++}.jsonl`;
    const errors: unknown[] = [];
    for (const folder of this.#place.folders) {
      try {
        makeFolder(folder, 0o700);
        // Another user could have made this folder in the shared temporary directory.
        if (errors.length > 0 && !isOwn(fs.lstatSync(folder))) break;
        const path = join(folder, name);
        return { path, descriptor: fs.openSync(path, "ax", 0o600) };
      } catch (error) {
        errors.push(error);
      }
    }
    throw errors[0];
  }

  bytes(): number {
    let total = 0;
    for (const { stats } of this.#files()) total += stats.size;
    return total;
  }

  /** The path of a file whose writer has gone. Each is given once. */
  takeAbandoned(): string | undefined {
    for (const { name, path, stats } of this.#files()) {
      if (this.#taken.has(path) || !isAbandoned(name, stats)) continue;
      this.#taken.add(path);
      return path;
    }
    return undefined;
  }

  /** Lets another recorder, even in this process, take over the files. */
  close(): void {
    openSpools.delete(this.#id);
  }

  *#files() {
    for (const folder of this.#place.folders) {
      for (const name of namesIn(folder)) {
        if (!this.#place.prefixes.some((prefix) => name.startsWith(prefix))) continue;
        const path = join(folder, name);
        const stats = fs.lstatSync(path, { throwIfNoEntry: false });
        if (stats?.isFile() && isOwn(stats)) yield { name, path, stats };
      }
    }
  }
}

function namesIn(folder: string): string[] {
  try {
    return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  } catch {
    return [];
  }
}

function isOwn(stats: fs.Stats): boolean {
  return stats.uid === (process.getuid?.() ?? stats.uid);
}

function isAbandoned(name: string, stats: fs.Stats): boolean {
  const [, , pid, id = ""] = name.split("-");
  if (Number(pid) === process.pid) return !openSpools.has(id);
  return Date.now() - stats.mtimeMs > ABANDONED_MS || !isRunning(Number(pid));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
