import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs, MAX_TIMER_MS } from "../core/backoff";
import type { Outbox } from "./outbox";

const REQUEST_TIMEOUT_MS = 30_000;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 300_000;
/** Once the backoff has grown past this the server is taken to be down, and a flush stops waiting for it. */
const FLUSH_PATIENCE_MS = 1_600;

/** Decides when the outbox sends: one request at a time, on timers that let the process exit. */
export class Sender {
  readonly #outbox: Outbox;
  readonly #intervalMs: number;
  /** Gives the outbox more work once it is empty, if there is any. */
  readonly #refill: () => void;
  #timer?: NodeJS.Timeout;
  #isUrgent = false;
  #request?: { done: Promise<void>; controller: AbortController };
  #failures = 0;
  #backoffMs = 0;
  /** Until when the server asked to be left alone. */
  #quietUntil = 0;
  #isStopped = false;
  #hasSentRefill = () => true;

  constructor(outbox: Outbox, intervalMs: number, refill: () => void) {
    this.#outbox = outbox;
    this.#intervalMs = intervalMs;
    this.#refill = refill;
  }

  /** Makes sure that a send is coming. */
  schedule(): void {
    if (this.#request || this.#isStopped) return;
    const isUrgent = this.#failures === 0 && this.#outbox.isFilling;
    if (this.#timer && (this.#isUrgent || !isUrgent)) return;
    clearTimeout(this.#timer);
    this.#isUrgent = isUrgent;
    const wait =
      this.#failures > 0 ? Math.max(this.#backoffMs, this.#quietUntil - Date.now()) : this.#intervalMs;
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
    this.#refillIfEmpty();
    const hasSent = this.#outbox.checkpoint();
    const isDone = () => this.#isStopped || !this.#outbox.hasWork || (hasSent() && this.#hasSentRefill());
    for (let isFirst = true; !isDone(); isFirst = false) {
      const backoff = isFirst ? 0 : this.#backoffMs;
      const wait = Math.max(backoff, this.#quietUntil - Date.now());
      if (backoff > FLUSH_PATIENCE_MS || Date.now() + wait > deadline) break;
      if (wait > 0) await sleep(wait);
      if (await Promise.race([this.#send(), timeUp])) break;
    }
    clearTimeout(timer);
  }

  /** Ends the request under way, if any. Its events go back into the queue. */
  interrupt(): void {
    this.#request?.controller.abort();
  }

  /** Interrupts, and starts no other request. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    this.interrupt();
    await this.#request?.done;
  }

  #refillIfEmpty(): void {
    if (this.#outbox.hasWork || this.#isStopped) return;
    this.#refill();
    if (this.#outbox.hasWork) this.#hasSentRefill = this.#outbox.checkpoint();
  }

  #send(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#request && !this.#isStopped) {
      this.#refillIfEmpty();
      if (!this.#outbox.hasWork) return Promise.resolve();
      const controller = new AbortController();
      this.#request = { controller, done: this.#attempt(controller) };
    }
    return this.#request?.done ?? Promise.resolve();
  }

  async #attempt(controller: AbortController): Promise<void> {
    const timeout = setTimeout(() => controller.abort(), REQUEST_TIMEOUT_MS).unref();
    const delivery = await this.#outbox.sendBatch(controller.signal);
    clearTimeout(timeout);
    this.#request = undefined;
    if (delivery.kind === "try_later") {
      this.#backoffMs = backoffMs(++this.#failures, FIRST_BACKOFF_MS, MAX_BACKOFF_MS, Math.random());
      this.#quietUntil = Date.now() + Math.min(delivery.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS);
    } else {
      this.#failures = this.#backoffMs = 0;
      this.#refillIfEmpty();
    }
    if (this.#outbox.hasWork) this.schedule();
  }
}
