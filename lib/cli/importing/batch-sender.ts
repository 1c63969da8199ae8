import { setTimeout as sleep } from "node:timers/promises";
import { retryAfterMs } from "../../core/backoff";
import { SECOND } from "../../core/durations";
import type { CallEvent, IngestReceipt, ToolDefinition } from "../../core/event";
import { toolVersionOf } from "../../core/ids";
import { batchJson } from "../../recorder/batch-json";
import { postBatch, type Endpoint, type PostOutcome } from "../../recorder/post-batch";

const BATCH_EVENTS = 1_000;
const BATCH_BYTES = 5_000_000;
const RETRIED_STATUSES = new Set([429, 502, 503, 504]);
const ATTEMPTS = 8;
const LONGEST_WAIT = 30 * SECOND;
const REQUEST_TIMEOUT = 120 * SECOND;

export interface Origin {
  path: string;
  line: number;
}

/** Events and definitions are kept as JSON, so that they are measured once and the parsed records can be freed. */
interface Batch {
  project: string | undefined;
  events: string[];
  origins: Origin[];
  tools: string[];
  bytes: number;
}

export interface SenderOptions {
  endpoint: Endpoint;
  /** `origins` has an entry for each event of the batch. */
  onStored(receipt: IngestReceipt, origins: Origin[]): void;
  onRetry(reason: string): void;
  /** If set, a server that was reached once is retried until this signal aborts. */
  persistUntil?: AbortSignal;
}

/** The server did not take a batch, so the import cannot go on. */
export class SendError extends Error {}

/** Packs events into batches and sends them in order, one at a time. */
export class BatchSender {
  readonly #options: SenderOptions;
  readonly #filling = new Map<string | undefined, Batch>();
  readonly #full: Batch[] = [];
  readonly #sentTools = new Set<string>();
  #inFlight: Promise<void> = Promise.resolve();
  #reached = false;

  constructor(options: SenderOptions) {
    this.#options = options;
  }

  addEvent(project: string | undefined, event: CallEvent, origin: Origin): void {
    const json = JSON.stringify(event);
    const batch = this.#batchWithRoom(project, json);
    batch.events.push(json);
    batch.origins.push(origin);
  }

  /** False if this version of the tool was added before. */
  addTool(project: string | undefined, tool: ToolDefinition): boolean {
    const key = `${toolVersionOf(tool)} ${project}`;
    if (this.#sentTools.has(key)) return false;
    this.#sentTools.add(key);
    const json = JSON.stringify(tool);
    this.#batchWithRoom(project, json).tools.push(json);
    return true;
  }

  /** Backpressure: resolves when at most one full batch is still being sent. */
  async waitForRoom(): Promise<void> {
    for (let batch; (batch = this.#full.shift());) {
      await this.#inFlight;
      this.#inFlight = this.#send(batch);
      // The error is thrown when the batch is next awaited.
      this.#inFlight.catch(() => {});
    }
  }

  async flush(): Promise<void> {
    this.#full.push(...this.#filling.values());
    this.#filling.clear();
    await this.waitForRoom();
    await this.#inFlight;
  }

  /** Sends an empty batch, to learn at once whether the server is there and takes the key. */
  async checkServer(project: string | undefined): Promise<void> {
    await this.#send(emptyBatch(project));
  }

  #batchWithRoom(project: string | undefined, json: string): Batch {
    const bytes = Buffer.byteLength(json) + 1;
    let batch = this.#filling.get(project);
    if (!batch || batch.events.length >= BATCH_EVENTS || batch.bytes + bytes > BATCH_BYTES) {
      if (batch) this.#full.push(batch);
      this.#filling.set(project, (batch = emptyBatch(project)));
    }
    batch.bytes += bytes;
    return batch;
  }

  async #send({ project, events, tools, origins }: Batch): Promise<void> {
    const { endpoint, onStored, onRetry, persistUntil } = this.#options;
    const body = batchJson(project, events, tools);
    for (let attempt = 1; ; attempt++) {
      const outcome = await postBatch(endpoint, body, AbortSignal.timeout(REQUEST_TIMEOUT));
      if (outcome.kind === "stored") {
        this.#reached = true;
        return onStored(outcome.receipt, origins);
      }
      const mayPass = outcome.kind === "refused" ? RETRIED_STATUSES.has(outcome.status) : this.#reached;
      const givesUp = persistUntil ? persistUntil.aborted : attempt >= ATTEMPTS;
      if (!mayPass || givesUp) throw new SendError(explain(outcome, endpoint.url));
      onRetry(outcome.reason);
      await sleep(waitBefore(attempt, outcome), undefined, { signal: persistUntil }).catch(() => {});
    }
  }
}

type Failure = Exclude<PostOutcome, { kind: "stored" }>;

function emptyBatch(project: string | undefined): Batch {
  return { project, events: [], origins: [], tools: [], bytes: 0 };
}

function waitBefore(attempt: number, failure: Failure): number {
  const asked = failure.kind === "refused" ? retryAfterMs(failure.retryAfter, Date.now()) : undefined;
  return Math.min(asked ?? 250 * 2 ** attempt, LONGEST_WAIT);
}

function explain(failure: Failure, url: string): string {
  if (failure.kind === "unreachable") {
    return (
      `No toolfault server answers at ${url} (${failure.reason}).\n` +
      "Start one with `toolfault serve` (in a checkout, `npm start`), or name another with --url.\n" +
      "`toolfault serve PATH…` starts one and imports in one step."
    );
  }
  const hint = failure.status === 401 ? "\nGive a key with --key or TOOLFAULT_KEY." : "";
  return `The server at ${url} refused the events with status ${failure.status}: ${failure.reason}${hint}`;
}
