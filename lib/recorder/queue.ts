import { removeDetail, type Entry } from "./entry";

/** Events in memory, oldest first and bounded in bytes. Sending them in order keeps rates true at every moment. */
export class Queue {
  entries: Entry[] = [];
  bytes = 0;
  readonly #maxBytes: number;
  /** Which events lose their detail. It resets when the queue is empty. */
  #shedding: "none" | "successes" | "all" = "none";
  readonly #onShed: () => void;

  constructor(maxBytes: number, onShed: () => void) {
    this.#maxBytes = maxBytes;
    this.#onShed = onShed;
  }

  hasRoomFor(entry: Entry): boolean {
    return this.bytes + entry.bytes <= this.#maxBytes;
  }

  /** Makes room by removing detail, from successes first. False if the entry still does not fit. */
  add(entry: Entry): boolean {
    if (this.entries.length === 0) this.#shedding = "none";
    if (entry.bytes > this.#maxBytes || this.#sheds(entry)) this.#shed(entry);
    while (!this.hasRoomFor(entry)) {
      if (this.#shedding === "all") return false;
      this.#shedding = this.#shedding === "none" ? "successes" : "all";
      for (const each of [...this.entries, entry]) if (this.#sheds(each)) this.#shed(each);
      this.recount();
    }
    this.entries.push(entry);
    this.bytes += entry.bytes;
    return true;
  }

  /** Forgets `count` entries from `start` on, with their copies in the spool. */
  remove(start: number, count = Infinity): void {
    for (const entry of this.entries.splice(start, count)) {
      this.bytes -= entry.bytes;
      entry.release?.();
    }
  }

  /** Removes the entries that have no copy in the spool, and gives them. */
  takeUnsaved(): Entry[] {
    const unsaved = this.entries.filter((entry) => !entry.release);
    this.entries = this.entries.filter((entry) => entry.release);
    this.recount();
    return unsaved;
  }

  /** Call this after changing entries in place. */
  recount(): void {
    this.bytes = this.entries.reduce((total, { bytes }) => total + bytes, 0);
  }

  #sheds({ isFailure }: Entry): boolean {
    return this.#shedding === "all" || (this.#shedding === "successes" && !isFailure);
  }

  #shed(entry: Entry): void {
    if (entry.lacksDetail) return;
    removeDetail(entry);
    this.#onShed();
  }
}
