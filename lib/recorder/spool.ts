import fs from "node:fs";
import { dirname } from "node:path";
import type { DropReport } from "../core/event";
import { parseBacklog, sizeOf, type Backlog } from "./backlog";
import { BATCH_BYTES, BATCH_EVENTS, batchJson } from "./batch-json";
import { firstEntries, type Entry } from "./entry";
import type { Ledger } from "./ledger";
import { SpoolFolder } from "./spool-folder";
import type { SpoolPlace } from "./spool-place";
import type { Tally } from "./tally";

/** A file with copies of events that are also in memory. */
interface Segment {
  path: string;
  descriptor: number;
  openedAt: number;
  events: number;
  bytes: number;
  unsettled: number;
  definitions: Set<string>;
}

const MAX_BYTES = 256 * 1024 * 1024;
const SEGMENT_LIFE_MS = 60_000;
/** How long a disk that failed, or a spool that is full, is left alone. */
const RETRY_MS = 10_000;

/**
 * Unsent events on disk, in files of batches that `toolfault import` also reads. A file is deleted when all of its
 * events are settled. A disk error warns once, and never throws.
 */
export class Spool {
  readonly #folder: SpoolFolder;
  readonly #project: string | undefined;
  readonly #ledger: Ledger;
  /** Files that hold events moved out of memory, oldest first. */
  readonly #parked: { path: string; calls: number }[] = [];
  #segment?: Segment;
  /** An upper estimate, since deleted files are not taken off. */
  #bytes?: number;
  #retryAt = 0;

  constructor(place: SpoolPlace, project: string | undefined, ledger: Ledger) {
    this.#folder = new SpoolFolder(place);
    this.#project = project;
    this.#ledger = ledger;
  }

  get hasParked(): boolean {
    return this.#parked.length > 0;
  }

  get isUsable(): boolean {
    return Date.now() >= this.#retryAt;
  }

  /** Copies entries to disk in order, until a write fails, and sets their `release`. */
  copy(entries: readonly Entry[]): void {
    this.#inBatches(entries, (batch) => this.#append(batch));
  }

  /** Moves entries to disk, and gives how many were written. `next` reads them back. */
  park(entries: readonly Entry[]): number {
    return this.#inBatches(entries, (batch) => this.#parkLine(this.#lineOf(batch, new Set()), batch.length));
  }

  /** These are small, so they are written even to a spool that is full. */
  parkCounts(tally: Tally, dropped: DropReport | undefined): boolean {
    const line = JSON.stringify({ project: this.#project, events: [], counts: tally.counts, dropped });
    return this.#guard(() => this.#parkLine(`${line}\n`, tally.size));
  }

  /** The contents of one file: a parked one, or else one whose writer has gone. */
  next(): Backlog | undefined {
    for (;;) {
      const parked = this.#parked.shift();
      let path = parked?.path;
      if (!path) this.#guard(() => (path = this.#folder.takeAbandoned()));
      if (!path) return undefined;
      const backlog = this.#read(path);
      const found = backlog ? sizeOf(backlog) : 0;
      if (!parked) this.#ledger.recorded += found;
      else if (found < parked.calls) this.#accountForMissing(path, parked.calls - found);
      if (backlog) return backlog;
    }
  }

  /** Lets the next write try the disk, even if it has just failed. */
  forgetErrors(): void {
    this.#retryAt = 0;
  }

  close(): void {
    this.#closeSegment();
    this.#folder.close();
  }

  #inBatches(entries: readonly Entry[], write: (batch: Entry[]) => void): number {
    let written = 0;
    while (written < entries.length && this.isUsable) {
      const batch = firstEntries(entries.slice(written, written + BATCH_EVENTS), BATCH_EVENTS, BATCH_BYTES);
      const isWritten = this.#guard(() => {
        if (this.#bytes === undefined || this.#bytes > MAX_BYTES) this.#bytes = this.#folder.bytes();
        if (this.#bytes > MAX_BYTES) throw new Error("it is full of unsent events");
        write(batch);
      });
      if (!isWritten) break;
      written += batch.length;
      for (const { bytes } of batch) this.#bytes! += bytes;
    }
    return written;
  }

  #lineOf(batch: Entry[], known: Set<string>): string {
    const tools: string[] = [];
    for (const { definition } of batch) {
      if (definition === undefined || known.has(definition)) continue;
      known.add(definition);
      tools.push(definition);
    }
    const events = batch.map(({ json }) => json);
    return `${batchJson(this.#project, events, tools)}\n`;
  }

  #parkLine(line: string, calls: number): void {
    const { path, descriptor } = this.#folder.create();
    try {
      fs.writeFileSync(descriptor, line);
    } catch (error) {
      this.#remove(path);
      throw error;
    } finally {
      fs.closeSync(descriptor);
    }
    this.#parked.push({ path, calls });
  }

  #append(batch: Entry[]): void {
    const segment = this.#currentSegment();
    try {
      fs.appendFileSync(segment.descriptor, this.#lineOf(batch, segment.definitions));
    } catch (error) {
      // Starts a new file, since a line appended after a half-written one would be unreadable.
      this.#closeSegment();
      if (segment.unsettled === 0) this.#remove(segment.path);
      throw error;
    }
    const release = () => {
      if (--segment.unsettled > 0) return;
      if (segment === this.#segment) this.#closeSegment();
      this.#remove(segment.path);
    };
    segment.events += batch.length;
    segment.unsettled += batch.length;
    for (const entry of batch) {
      segment.bytes += entry.bytes;
      entry.release = release;
    }
  }

  #currentSegment(): Segment {
    const current = this.#segment;
    const hasRoom = current && current.events < BATCH_EVENTS && current.bytes < BATCH_BYTES;
    if (hasRoom && Date.now() - current.openedAt < SEGMENT_LIFE_MS) return current;
    this.#closeSegment();
    const empty = { events: 0, bytes: 0, unsettled: 0, definitions: new Set<string>() };
    return (this.#segment = { ...this.#folder.create(), ...empty, openedAt: Date.now() });
  }

  #closeSegment(): void {
    const segment = this.#segment;
    this.#segment = undefined;
    if (segment) this.#guard(() => fs.closeSync(segment.descriptor));
  }

  #read(path: string): Backlog | undefined {
    try {
      return { ...parseBacklog(fs.readFileSync(path, "utf8")), release: () => this.#remove(path) };
    } catch {
      return undefined;
    }
  }

  /** A file that has gone from a folder that is still there was sent by another recorder, which then deleted it. */
  #accountForMissing(path: string, calls: number): void {
    if (!fs.existsSync(path) && fs.existsSync(dirname(path))) this.#ledger.delivered += calls;
    else
      this.#ledger.drop("unreadable", calls, "events are dropped, as their file in the spool is unreadable.");
  }

  #remove(path: string): void {
    this.#guard(() => fs.rmSync(path, { force: true }));
  }

  #guard(work: () => unknown): boolean {
    try {
      work();
      return true;
    } catch (error) {
      this.#retryAt = Date.now() + RETRY_MS;
      const problem = `cannot use the spool folder (${(error as Error).message}). Events are queued in memory.`;
      this.#ledger.warnOnce(problem, "spool");
      return false;
    }
  }
}
