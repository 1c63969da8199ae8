import { randomUUID } from "node:crypto";
import type { DropReport } from "../core/event";

export type DropReason = "queue_full" | "too_large" | "rejected" | "unreadable" | "closed";

/** `recorded = delivered + queued + dropped` at every moment. */
export interface RecordingStats {
  recorded: number;
  delivered: number;
  /** In memory or in the spool. */
  queued: number;
  /** In memory. */
  queuedBytes: number;
  dropped: number;
  droppedBy: Partial<Record<DropReason, number>>;
  /** Calls that still count, but lost their input and other detail to save space. */
  withoutDetail: number;
}

/** Counts what happens to one recorder's events, and gives each kind of warning once. */
export class Ledger {
  recorded = 0;
  delivered = 0;
  dropped = 0;
  /** How many of the drops the server knows of, or will learn of from the spool. */
  reported = 0;
  #withoutDetail = 0;
  readonly #droppedBy: RecordingStats["droppedBy"] = {};
  readonly #sender = randomUUID();
  readonly #warned = new Set<string>();
  readonly #warn: (message: string) => void;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
  }

  get hasUnreportedDrops(): boolean {
    return this.dropped > this.reported;
  }

  drop(reason: DropReason, count: number, warning: string): void {
    this.dropped += count;
    this.#droppedBy[reason] = (this.#droppedBy[reason] ?? 0) + count;
    this.warnOnce(warning, reason === "rejected" ? reason : warning);
  }

  shed(): void {
    this.#withoutDetail++;
    this.warnOnce("there is no room for whole events, so some lose their input and stack. They still count.");
  }

  warnOnce(message: string, topic = message): void {
    if (this.#warned.has(topic)) return;
    this.#warned.add(topic);
    this.#warn(message);
  }

  report(): DropReport | undefined {
    return this.dropped > 0 ? { sender: this.#sender, reasons: { ...this.#droppedBy } } : undefined;
  }

  stats(queuedBytes: number): RecordingStats {
    const { recorded, delivered, dropped } = this;
    return {
      recorded,
      delivered,
      queued: recorded - delivered - dropped,
      queuedBytes,
      dropped,
      droppedBy: { ...this.#droppedBy },
      withoutDetail: this.#withoutDetail,
    };
  }
}
