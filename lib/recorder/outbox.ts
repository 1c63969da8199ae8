import { randomUUID } from "node:crypto";
import type { DropReport } from "../core/event";
import { batchJson } from "./batch-json";
import type { Settings } from "./options";
import { Queue, type Entry } from "./queue";
import type { Delivery, Sink } from "./sinks";

export type DropReason = "queue_full" | "too_large" | "rejected" | "unreadable" | "closed";

/** `recorded = delivered + queued + dropped` at every moment. */
export interface RecordingStats {
  recorded: number;
  delivered: number;
  queued: number;
  queuedBytes: number;
  dropped: number;
  droppedBy: Partial<Record<DropReason, number>>;
}

export const BATCH_EVENTS = 500;
const BATCH_BYTES = 2 * 1024 * 1024;

/** Holds events until a sink has taken them, and accounts for every one. */
export class Outbox {
  readonly #settings: Settings;
  readonly #sink: Sink;
  readonly #queue: Queue;
  readonly #sender = randomUUID();
  readonly #droppedBy: RecordingStats["droppedBy"] = {};
  /** Definitions go with the calls that use them. These go once anyway, so that unused tools are known. */
  readonly #unannounced = new Set<string>();
  readonly #warned = new Set<string>();
  #recorded = 0;
  #delivered = 0;
  #dropped = 0;
  #reportedDrops = 0;
  /** This many of the first events are delivered or dropped. */
  #settledThrough = 0;
  #batchEvents = BATCH_EVENTS;

  constructor(settings: Settings, sink: Sink) {
    this.#settings = settings;
    this.#sink = sink;
    this.#queue = new Queue(settings.maxQueueBytes, (entry) => this.#drop(entry, "queue_full"));
  }

  get size(): number {
    return this.#queue.size;
  }

  get hasWork(): boolean {
    return this.#queue.size > 0 || this.#dropped > this.#reportedDrops;
  }

  /** Gives a test of whether all that is recorded so far has been settled and reported. */
  checkpoint(): () => boolean {
    const recorded = this.#recorded;
    return () => this.#settledThrough >= recorded && this.#dropped === this.#reportedDrops;
  }

  /** Whether a batch should go now, without waiting for more events. */
  get isFilling(): boolean {
    return this.#queue.size >= BATCH_EVENTS || this.#queue.bytes * 2 >= this.#settings.maxQueueBytes;
  }

  stats(): RecordingStats {
    return {
      recorded: this.#recorded,
      delivered: this.#delivered,
      queued: this.#queue.size,
      queuedBytes: this.#queue.bytes,
      dropped: this.#dropped,
      droppedBy: { ...this.#droppedBy },
    };
  }

  add(entry: Entry): boolean {
    const isQueued = this.#queue.add(entry);
    if (isQueued) this.#recorded++;
    else this.lose("queue_full");
    return isQueued;
  }

  /** Counts an event that never got into the queue. */
  lose(reason: DropReason): void {
    this.#recorded++;
    this.#countDrop(reason);
    if (reason === "closed")
      this.#warnOnce(reason, "calls made after close() are not recorded. Use flush() to keep recording.");
  }

  announce(definition: string): void {
    if (this.#unannounced.size < BATCH_EVENTS) this.#unannounced.add(definition);
  }

  /** Gives up on what waits. Events in the spool stay there, and stay counted as queued. */
  abandon(): void {
    const entries = this.#queue.take(Infinity, Infinity);
    this.#queue.putBack(entries.filter((entry) => entry.release));
    for (const entry of entries) if (!entry.release) this.#drop(entry, "closed");
  }

  /** Sends one batch. After `try_later` its events are back in the queue. */
  async sendBatch(signal: AbortSignal): Promise<Delivery> {
    const batch = this.#queue.take(this.#batchEvents, BATCH_BYTES);
    const through = batch.length === this.#queue.size ? this.#recorded : this.#settledThrough;
    const announced = [...this.#unannounced];
    const drops = this.#dropped;
    const report: DropReport | undefined =
      drops > 0 ? { sender: this.#sender, reasons: { ...this.#droppedBy } } : undefined;
    const send = (tools: string[]) =>
      this.#sink(
        batchJson(
          this.#settings.project,
          batch.map(({ json }) => json),
          tools,
          report,
        ),
        signal,
      );

    const tools = [...new Set([...batch.flatMap((entry) => entry.definition ?? []), ...announced])];
    let delivery = await send(tools);
    if (delivery.kind === "too_large" && batch.length <= 1 && tools.length > 0) delivery = await send([]);

    if (delivery.kind === "try_later") {
      this.#warnOnce("unavailable", delivery.problem);
      this.#queue.putBack(batch);
    } else if (delivery.kind === "too_large" && batch.length > 1) {
      this.#batchEvents = Math.ceil(batch.length / 2);
      this.#queue.putBack(batch);
    } else {
      this.#reportedDrops = drops;
      this.#settledThrough = through;
      for (const definition of announced) this.#unannounced.delete(definition);
      this.#settle(batch, delivery);
    }
    return delivery;
  }

  #settle(batch: Entry[], delivery: Delivery): void {
    if (delivery.kind !== "stored") {
      this.#warnOnce(
        delivery.kind,
        "problem" in delivery ? delivery.problem : "an event is too large for the server, and is dropped.",
      );
      for (const entry of batch) this.#drop(entry, delivery.kind === "too_large" ? "too_large" : "rejected");
      return;
    }
    // Growing slowly finds the size that a proxy allows, without a 413 for every other request.
    this.#batchEvents = Math.min(Math.ceil(this.#batchEvents * 1.2), BATCH_EVENTS);
    const reasons = new Map(delivery.rejected.map((rejection) => [rejection?.index, rejection?.reason]));
    batch.forEach((entry, index) => {
      if (reasons.has(index)) {
        this.#warnOnce("rejected", `the server rejected an event: ${reasons.get(index)}`);
        this.#drop(entry, "rejected");
      } else {
        this.#queue.settle(entry);
        this.#delivered++;
      }
    });
  }

  #drop(entry: Entry, reason: DropReason): void {
    this.#queue.settle(entry);
    this.#countDrop(reason);
  }

  #countDrop(reason: DropReason): void {
    this.#dropped++;
    this.#droppedBy[reason] = (this.#droppedBy[reason] ?? 0) + 1;
  }

  #warnOnce(topic: string, message: string): void {
    if (this.#warned.has(topic)) return;
    this.#warned.add(topic);
    this.#settings.warn(message);
  }
}
