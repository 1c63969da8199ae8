import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import type { CallEvent, ToolDefinition } from "../core/event";
import { hashOf } from "../core/ids";
import { isObject, parseJson } from "../core/json";
import { batchJson } from "./batch-json";
import type { Settings } from "./options";
import type { Entry } from "./queue";

/** What an earlier process left in one file. */
export interface Leftovers {
  events: CallEvent[];
  tools: ToolDefinition[];
  /** Keeps the file until the function that it returns is called. */
  hold(): () => void;
}

interface Segment {
  path: string;
  descriptor: number;
  openedAt: number;
  bytes: number;
  unsettled: number;
  definitions: Set<string>;
}

const MAX_FOLDER_BYTES = 256 * 1024 * 1024;
const SEGMENT_BYTES = 256 * 1024;
const SEGMENT_LIFE_MS = 60_000;
/** Far beyond a segment's life, so its writer cannot be using it even if a process has the same id. */
const ABANDONED_MS = 10 * SEGMENT_LIFE_MS;

/** Spools that are open in this process. One of an earlier process can have the same process id. */
const openSpools = new Set<string>();

/**
 * A copy on disk of each queued event, in files of batches that `toolfault import` also reads. A file is
 * deleted when all of its events are settled. A disk error warns once and leaves recording to memory.
 */
export class Spool {
  readonly #folder: string;
  readonly #project: string | undefined;
  readonly #warn: (message: string) => void;
  readonly #prefix: string;
  readonly #id = randomUUID().slice(0, 8);
  readonly #taken = new Set<string>();
  #segment?: Segment;
  #segments = 0;
  #isWritable = true;

  constructor(folder: string, { project, key, warn }: Pick<Settings, "project" | "key" | "warn">) {
    this.#folder = folder;
    this.#project = project;
    this.#warn = warn;
    this.#prefix = `events-${hashOf(project ?? key ?? "").slice(0, 8)}`;
    openSpools.add(this.#id);
    this.#guard(() => {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const bytes = this.#files().reduce((total, { stats }) => total + stats.size, 0);
      if (bytes > MAX_FOLDER_BYTES) throw new Error("it is full of unsent events");
    });
  }

  /** Synchronous, so that the event is with the operating system before the tool's result is used. */
  write(entry: Entry): void {
    if (!this.#isWritable) return;
    this.#guard(() => {
      const segment = this.#currentSegment();
      const { definition } = entry;
      const tools = definition === undefined || segment.definitions.has(definition) ? [] : [definition];
      fs.appendFileSync(segment.descriptor, `${batchJson(this.#project, [entry.json], tools)}\n`);
      if (definition !== undefined) segment.definitions.add(definition);
      segment.bytes += entry.bytes;
      segment.unsettled++;
      entry.release = () => {
        if (--segment.unsettled > 0) return;
        if (segment === this.#segment) this.#closeSegment();
        this.#remove(segment.path);
      };
    });
  }

  /** The contents of one file whose writer has gone. */
  leftovers(): Leftovers | undefined {
    return this.#guard(() => {
      const file = this.#files().find(
        ({ name, stats }) => !this.#taken.has(name) && this.#isAbandoned(name, stats),
      );
      if (!file) return undefined;
      this.#taken.add(file.name);
      let holders = 0;
      // A crash can leave half a line at the end.
      const batches = fs.readFileSync(file.path, "utf8").split("\n").map(parseJson).filter(isObject);
      const all = (field: string) =>
        batches.flatMap((batch) => batch[field] ?? []).filter(isObject) as unknown[];
      return {
        events: all("events") as CallEvent[],
        tools: all("tools") as ToolDefinition[],
        hold: () => {
          holders++;
          return () => void (--holders === 0 && this.#remove(file.path));
        },
      };
    });
  }

  close(): void {
    this.#closeSegment();
    openSpools.delete(this.#id);
  }

  #currentSegment(): Segment {
    const current = this.#segment;
    if (current && current.bytes < SEGMENT_BYTES && Date.now() - current.openedAt < SEGMENT_LIFE_MS)
      return current;
    this.#closeSegment();
    const path = join(this.#folder, `${this.#prefix}-${process.pid}-${this.#id}-${this.#segments++}.jsonl`);
    const descriptor = fs.openSync(path, "ax", 0o600);
    return (this.#segment = {
      path,
      descriptor,
      openedAt: Date.now(),
      bytes: 0,
      unsettled: 0,
      definitions: new Set(),
    });
  }

  #closeSegment(): void {
    const segment = this.#segment;
    this.#segment = undefined;
    if (segment) this.#guard(() => fs.closeSync(segment.descriptor));
  }

  #remove(path: string): void {
    this.#guard(() => fs.rmSync(path, { force: true }));
  }

  /** This project's files that belong to this user. */
  #files() {
    return fs.readdirSync(this.#folder).flatMap((name) => {
      const path = join(this.#folder, name);
      const stats = name.startsWith(this.#prefix) ? fs.lstatSync(path, { throwIfNoEntry: false }) : undefined;
      return stats?.isFile() && stats.uid === (process.getuid?.() ?? stats.uid)
        ? [{ name, path, stats }]
        : [];
    });
  }

  #isAbandoned(name: string, stats: fs.Stats): boolean {
    const [, , pid, id = ""] = name.split("-");
    if (Number(pid) === process.pid) return !openSpools.has(id);
    return Date.now() - stats.mtimeMs > ABANDONED_MS || !isRunning(Number(pid));
  }

  #guard<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (this.#isWritable) {
        this.#warn(
          `cannot use the spool folder (${(error as Error).message}). Events are queued in memory only.`,
        );
      }
      this.#isWritable = false;
      return undefined;
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
