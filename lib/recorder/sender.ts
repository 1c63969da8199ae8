import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs, MAX_TIMER_MS } from "../core/backoff";
import type { Batch, Outbox } from "./outbox";
import type { Delivery, Sink } from "./sinks";

const REQUEST_TIMEOUT_MS = 30_000;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 300_000;
/** Once the backoff has grown past this the server is taken to be down, and a flush stops waiting for it. */
const FLUSH_MAX_BACKOFF_MS = 1_600;
/** A process that is ending does not wait for a server that failed less long ago than this. */
const RECENT_FAILURE_MS = 2_000;
const INTERRUPTED = new Error("The request was interrupted.");

/** Decides when the outbox sends: one request at a time, on timers that let the process exit. */
export class Sender {
  readonly #outbox: Outbox;
  readonly #intervalMs: number;
  readonly #sink: Sink;
  readonly #afterAttempt: () => void;
  #timer?: NodeJS.Timeout;
  #isUrgent = false;
  #request?: { done: Promise<void>; controller: AbortController };
  #failures = 0;
  #backoffMs = 0;
  /** The end of the server's `Retry-After`. */
  #retryNotBefore = 0;
  #isStopped = false;
  #failedAt = -Infinity;
  #wasLastTaken = false;

  constructor(outbox: Outbox, sink: Sink, intervalMs: number, afterAttempt: () => void) {
    this.#outbox = outbox;
    this.#intervalMs = intervalMs;
    this.#sink = sink;
    this.#afterAttempt = afterAttempt;
  }

  /** Makes sure that a send is coming. */
  schedule(): void {
    if (this.#request || this.#isStopped) return;
    const isUrgent = this.#failures === 0 && this.#outbox.shouldSendNow;
    if (this.#timer && (this.#isUrgent || !isUrgent)) return;
    clearTimeout(this.#timer);
    this.#isUrgent = isUrgent;
    const wait =
      this.#failures > 0 ? Math.max(this.#backoffMs, this.#retryNotBefore - Date.now()) : this.#intervalMs;
    this.#timer = setTimeout(() => void this.#send(), isUrgent ? 0 : wait).unref();
  }

  /** Sends what waits now, unless the time is up or the server seems to be down. Later events are not waited for. */
  async flush(timeoutMs: number): Promise<void> {
    const deadline = Date.now() + timeoutMs;
    let timer: NodeJS.Timeout | undefined;
    // This timer is also what keeps the process alive while someone waits for the flush.
    const timeUp = new Promise<true>(
      (resolve) => (timer = setTimeout(resolve, Math.min(timeoutMs, MAX_TIMER_MS), true)),
    );
    if (!this.#isStopped) this.#outbox.refill();
    const hasSent = this.#outbox.checkpoint();
    const isDone = () => this.#isStopped || !this.#outbox.hasWork || hasSent();
    for (let isFirst = true; !isDone(); isFirst = false) {
      const backoff = isFirst ? 0 : this.#backoffMs;
      const wait = Math.max(backoff, this.#retryNotBefore - Date.now());
      if (backoff > FLUSH_MAX_BACKOFF_MS || Date.now() + wait > deadline) break;
      if (wait > 0) await sleep(wait);
      if (await Promise.race([this.#send(), timeUp])) break;
    }
    clearTimeout(timer);
  }

  /** Sends without the event loop, until nothing waits, the time is up or an attempt fails. */
  flushSync(deadline: number): void {
    while (this.#outbox.hasWork && this.#seemsUp && Date.now() < deadline) {
      const batch = this.#outbox.nextBatch();
      const delivery = this.#sink.sendSync(batch.json, deadline);
      this.#settle(batch, delivery, Date.now() >= deadline);
    }
  }

  /** Ends the request under way, if any. Its events stay in the queue. */
  interrupt(): void {
    this.#request?.controller.abort(INTERRUPTED);
  }

  /** Interrupts, and starts no other request. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    this.interrupt();
    await this.#request?.done;
  }

  get #seemsUp(): boolean {
    return Date.now() >= Math.max(this.#failedAt + RECENT_FAILURE_MS, this.#retryNotBefore);
  }

  #send(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#request && !this.#isStopped) {
      if (!this.#outbox.hasWork) return Promise.resolve();
      const controller = new AbortController();
      this.#request = { controller, done: this.#attempt(controller) };
    }
    return this.#request?.done ?? Promise.resolve();
  }

  async #attempt(controller: AbortController): Promise<void> {
    const timeout = setTimeout(() => controller.abort(), REQUEST_TIMEOUT_MS).unref();
    const batch = this.#outbox.nextBatch();
    const delivery = await this.#sink.send(batch.json, controller.signal);
    clearTimeout(timeout);
    this.#request = undefined;
    this.#settle(batch, delivery, controller.signal.reason === INTERRUPTED);
    this.#afterAttempt();
    if (this.#outbox.hasWork) this.schedule();
  }

  #settle(batch: Batch, delivery: Delivery, wasCutShort: boolean): void {
    // A request that we aborted does not count as a failure of the server, if it took the previous batch.
    if (wasCutShort && delivery.kind === "try_later" && this.#wasLastTaken)
      return this.#outbox.settle(batch, { ...delivery, problem: "there was no time to send every event." });
    this.#outbox.settle(batch, delivery);
    this.#wasLastTaken = delivery.kind !== "try_later";
    if (delivery.kind === "try_later") {
      this.#failedAt = Date.now();
      this.#backoffMs = backoffMs(++this.#failures, FIRST_BACKOFF_MS, MAX_BACKOFF_MS, Math.random());
      this.#retryNotBefore = Date.now() + Math.min(delivery.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS);
    } else {
      this.#failures = this.#backoffMs = 0;
      this.#failedAt = -Infinity;
    }
  }
}
