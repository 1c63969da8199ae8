import { plural } from "../core/text";
import { sizeOf, type Backlog } from "./backlog";
import { BATCH_BYTES, BATCH_EVENTS, batchJson } from "./batch-json";
import { entryOf, eventIn, firstEntries, removeDetail, type Entry } from "./entry";
import type { Ledger, RecordingStats } from "./ledger";
import type { Settings } from "./options";
import { Queue } from "./queue";
import type { Delivery } from "./sinks";
import type { Spool } from "./spool";
import { Tally } from "./tally";

/** The events of one request. They stay in the queue or the backlog until it is answered. */
export interface Batch {
  json: string;
  entries: Entry[];
  /** Where the entries are from, if not the queue. */
  backlog?: Backlog;
  hasTools: boolean;
  newDefinitions: string[];
  /** How many of this recorder's drops it reports. */
  drops: number;
}

/**
 * Holds events until a sink has taken them. When the queue is full they go to the spool. If that fails too
 * they lose their detail, and as a last resort they are only counted. Successes and failures are kept alike,
 * so rates stay true.
 */
export class Outbox {
  readonly #settings: Settings;
  readonly #ledger: Ledger;
  readonly #spool?: Spool;
  readonly #queue: Queue;
  /**
   * Definitions that have not been sent yet. Each is sent once even without a call, so that unused tools are
   * listed.
   */
  readonly #unsentDefinitions = new Set<string>();
  #tally = new Tally();
  #backlog?: Backlog;
  #sending?: Batch;
  #isBacklogsTurn = false;
  #batchEvents = BATCH_EVENTS;
  #omitsTools = false;
  #isClosed = false;

  constructor(settings: Settings, ledger: Ledger, spool?: Spool) {
    this.#settings = settings;
    this.#ledger = ledger;
    this.#spool = spool;
    this.#queue = new Queue(settings.maxQueueBytes, () => ledger.shed());
  }

  get hasWork(): boolean {
    if (this.#ledger.hasUnreportedDrops) return true;
    return !this.#isClosed && (this.#queue.entries.length > 0 || this.#hasBacklog);
  }

  /** Whether a batch should go now, without waiting for more events. */
  get shouldSendNow(): boolean {
    const { entries, bytes } = this.#queue;
    return entries.length >= BATCH_EVENTS || bytes * 2 >= this.#settings.maxQueueBytes || this.#hasBacklog;
  }

  /** Whether the end of the process would lose something. */
  get hasUnsaved(): boolean {
    const last = this.#queue.entries.at(-1);
    const hasCounts = this.#tally.size > 0 || (this.#backlog !== undefined && !this.#backlog.release);
    return (last !== undefined && !last.release) || hasCounts || this.#ledger.hasUnreportedDrops;
  }

  get #hasBacklog(): boolean {
    return this.#backlog !== undefined || this.#tally.size > 0 || this.#spool?.hasParked === true;
  }

  /** Gives a function that tells whether everything recorded up to now has been sent or reported as dropped. */
  checkpoint(): () => boolean {
    const waiting = new Set(this.#queue.entries);
    return () =>
      !waiting.has(this.#queue.entries[0]!) && !this.#hasBacklog && !this.#ledger.hasUnreportedDrops;
  }

  stats(): RecordingStats {
    return this.#ledger.stats(this.#queue.bytes);
  }

  addDefinition(definition: string): void {
    if (this.#unsentDefinitions.size < BATCH_EVENTS) this.#unsentDefinitions.add(definition);
  }

  add(entry: Entry): void {
    if (!this.#queue.hasRoomFor(entry) && this.#park(entry)) return;
    if (!this.#queue.add(entry)) this.#count(entry);
  }

  /** Copies to the spool the entries that have no copy. They are always the last of the queue. */
  save(): void {
    const { entries } = this.#queue;
    if (!this.#spool || entries.length === 0) return;
    this.#spool.copy(entries.slice(entries.findLastIndex((entry) => entry.release) + 1));
  }

  /** Finds the next backlog, if there is none: counted calls, or a file of the spool. */
  refill(): void {
    while (!this.#backlog && !this.#isClosed) {
      if (this.#tally.size > 0) {
        this.#backlog = { entries: [], tally: this.#tally };
        this.#tally = new Tally();
      } else {
        this.#backlog = this.#spool?.next();
        if (!this.#backlog) return;
        this.#releaseBacklogIfSent();
      }
    }
  }

  /** Gives up sending. What the spool takes stays counted as queued, and the rest is dropped. */
  close(): void {
    this.#isClosed = true;
    this.#sending = undefined;
    this.#spool?.forgetErrors();
    this.save();
    const counted = this.#backlog?.release ? undefined : this.#backlog;
    for (const entry of [...this.#queue.takeUnsaved(), ...(counted?.entries ?? [])]) this.#count(entry);
    const tally = new Tally([...this.#tally.counts, ...(counted?.tally.counts ?? [])]);
    this.#tally = new Tally();
    this.#backlog = undefined;
    if (tally.size > 0 && !this.#spool?.parkCounts(tally, undefined)) {
      const warning = `${plural(tally.size, "call")} could be neither sent nor kept, and will not be counted.`;
      this.#ledger.drop("closed", tally.size, warning);
    }
  }

  /** For a process that outlives the signal that was to end it, as the first process of a container does. */
  reopen(): void {
    this.#isClosed = false;
  }

  /** Writes unreported drops to the spool, for the next recorder to report. */
  saveDrops(): void {
    const ledger = this.#ledger;
    if (ledger.hasUnreportedDrops && this.#spool?.parkCounts(new Tally(), ledger.report()))
      ledger.reported = ledger.dropped;
  }

  /** The queue and the backlog take turns, so that neither holds up the other. */
  nextBatch(): Batch {
    if (!this.#backlog && this.#hasBacklog) this.refill();
    const isQueuesTurn = !this.#isBacklogsTurn && this.#queue.entries.length > 0;
    const backlog = isQueuesTurn ? undefined : this.#backlog;
    if (backlog?.entries.length === 0)
      backlog.entries = backlog.tally
        .take(BATCH_EVENTS)
        .map((event) => ({ ...entryOf(event), lacksDetail: true }));
    const waiting = this.#isClosed ? [] : (backlog ?? this.#queue).entries;
    const entries = firstEntries(waiting, this.#batchEvents, BATCH_BYTES);
    const newDefinitions = [...this.#unsentDefinitions];
    const used = entries.flatMap((entry) => entry.definition ?? []);
    const tools = this.#omitsTools ? [] : [...new Set([...used, ...newDefinitions])];
    const events = entries.map(({ json }) => json);
    const json = batchJson(this.#settings.project, events, tools, backlog?.dropped ?? this.#ledger.report());
    const drops = backlog?.dropped ? this.#ledger.reported : this.#ledger.dropped;
    return (this.#sending = { json, entries, backlog, hasTools: tools.length > 0, newDefinitions, drops });
  }

  settle(batch: Batch, delivery: Delivery): void {
    // The batch was sent again at exit, and that attempt has replaced this one.
    if (batch !== this.#sending) return;
    this.#sending = undefined;
    if (delivery.kind === "try_later") {
      this.#ledger.warnOnce(delivery.problem, "unavailable");
      return this.save();
    }
    if (delivery.kind === "too_large" && this.#shrink(batch)) return;

    const { entries, backlog } = batch;
    this.#ledger.reported = batch.drops;
    this.#omitsTools = false;
    this.#isBacklogsTurn = !backlog;
    for (const definition of batch.newDefinitions) this.#unsentDefinitions.delete(definition);
    if (entries.length > 0) this.#account(entries.length, delivery);
    if (backlog) {
      backlog.entries.splice(0, entries.length);
      backlog.dropped = undefined;
      this.#releaseBacklogIfSent();
    } else {
      this.#queue.remove(0, entries.length);
    }
    this.refill();
  }

  /** Moves to the spool all that is not being sent. Tells whether the new entry went with it. */
  #park(entry: Entry): boolean {
    if (!this.#spool?.isUsable) return false;
    const start = this.#sending && !this.#sending.backlog ? this.#sending.entries.length : 0;
    const leaving = [...this.#queue.entries.slice(start), entry];
    const parked = this.#spool.park(leaving);
    this.#queue.remove(start, parked);
    return parked === leaving.length;
  }

  #count(entry: Entry): void {
    if (!entry.lacksDetail) this.#ledger.shed();
    if (this.#tally.add(eventIn(entry))) return;
    this.#ledger.drop("queue_full", 1, "the queue is full, and calls of further tools are dropped.");
  }

  /** Makes the next try smaller, if it can be: fewer events, then no definitions, then no detail. */
  #shrink({ entries, hasTools }: Batch): boolean {
    const [entry] = entries;
    if (entries.length > 1) {
      this.#batchEvents = Math.ceil(entries.length / 2);
    } else if (hasTools) {
      this.#omitsTools = true;
    } else if (entry && !entry.lacksDetail) {
      removeDetail(entry);
      this.#ledger.shed();
      this.#queue.recount();
      this.#omitsTools = false;
    } else {
      return false;
    }
    return true;
  }

  #account(events: number, delivery: Exclude<Delivery, { kind: "try_later" }>): void {
    const ledger = this.#ledger;
    if (delivery.kind === "refused") return ledger.drop("rejected", events, delivery.problem);
    if (delivery.kind === "too_large")
      return ledger.drop("too_large", events, "an event is too large for the server, and is dropped.");
    // Growing slowly finds the size that a proxy allows, without a 413 for every other request.
    this.#batchEvents = Math.min(Math.ceil(this.#batchEvents * 1.2), BATCH_EVENTS);
    const reasons = new Map(delivery.rejected.map((rejection) => [rejection?.index, rejection?.reason]));
    for (let index = 0; index < events; index++) {
      if (!reasons.has(index)) ledger.delivered++;
      else
        ledger.drop("rejected", 1, `the server rejected an event, which is dropped: ${reasons.get(index)}`);
    }
  }

  #releaseBacklogIfSent(): void {
    const backlog = this.#backlog!;
    if (sizeOf(backlog) > 0 || backlog.dropped) return;
    backlog.release?.();
    this.#backlog = undefined;
  }
}
