/** One event, ready to send. */
export interface Entry {
  json: string;
  bytes: number;
  isFailure: boolean;
  /** The JSON of the definition that the call ran with. */
  definition?: string;
  /** Lets go of the entry's copy in the spool. */
  release?: () => void;
}

/** Events that wait to be sent, bounded in bytes. A failure pushes out successes; nothing pushes out a failure. */
export class Queue {
  /** Both count the entries that were taken and are not yet settled. */
  size = 0;
  bytes = 0;
  readonly #maxBytes: number;
  readonly #onShed: (entry: Entry) => void;
  #failures: Entry[] = [];
  #successes: Entry[] = [];
  #successBytes = 0;

  constructor(maxBytes: number, onShed: (entry: Entry) => void) {
    this.#maxBytes = maxBytes;
    this.#onShed = onShed;
  }

  /** Whether the entry found room. */
  add(entry: Entry): boolean {
    const sheddable = entry.isFailure ? this.#successBytes : 0;
    if (this.bytes - sheddable + entry.bytes > this.#maxBytes) return false;
    while (this.bytes + entry.bytes > this.#maxBytes) {
      const shed = this.#successes.pop()!;
      this.#successBytes -= shed.bytes;
      this.#onShed(shed);
    }
    (entry.isFailure ? this.#failures : this.#successes).push(entry);
    if (!entry.isFailure) this.#successBytes += entry.bytes;
    this.size++;
    this.bytes += entry.bytes;
    return true;
  }

  /** The next batch, failures first, with at least one entry if any waits. Settle it or put it back. */
  take(maxEntries: number, maxBytes: number): Entry[] {
    const batch: Entry[] = [];
    let bytes = 0;
    for (const lane of [this.#failures, this.#successes]) {
      const before = batch.length;
      for (const entry of lane) {
        if (batch.length >= maxEntries || (batch.length > 0 && bytes + entry.bytes > maxBytes)) break;
        batch.push(entry);
        bytes += entry.bytes;
        if (!entry.isFailure) this.#successBytes -= entry.bytes;
      }
      lane.splice(0, batch.length - before);
    }
    return batch;
  }

  putBack(batch: readonly Entry[]): void {
    const successes = batch.filter((entry) => !entry.isFailure);
    this.#failures = batch.filter((entry) => entry.isFailure).concat(this.#failures);
    this.#successes = successes.concat(this.#successes);
    for (const { bytes } of successes) this.#successBytes += bytes;
  }

  /** Forgets an entry that was taken or shed, whether it was delivered or lost. */
  settle(entry: Entry): void {
    this.size--;
    this.bytes -= entry.bytes;
    entry.release?.();
  }
}
