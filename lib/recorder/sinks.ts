import { resolve } from "node:path";
import { retryAfterMs } from "../core/backoff";
import type { IngestReceipt } from "../core/event";
import { appendLine } from "./append-line";
import { postBatch, type PostOutcome } from "./post-batch";
import { postBatchSync } from "./post-batch-sync";

/** What became of a batch. A `problem` is a sentence that tells the developer what to do. */
export type Delivery =
  | { kind: "stored"; rejected: IngestReceipt["rejected"] }
  | { kind: "too_large" }
  | { kind: "refused"; problem: string }
  | { kind: "try_later"; problem: string; retryAfterMs?: number };

/** Neither method throws. */
export interface Sink {
  send(batchJson: string, signal: AbortSignal): Promise<Delivery>;
  /** Blocks, for a process whose event loop will not run again. */
  sendSync(batchJson: string, deadline: number): Delivery;
}

export function serverSink(url: string, key: string | undefined): Sink {
  // The origin leaves out any password in the URL.
  const server = new URL(url).origin;
  const kept = "Events wait, and are sent again.";
  const endpoint = { url, key, background: true };
  return {
    send: async (json, signal) => deliveryOf(await postBatch(endpoint, json, signal)),
    sendSync: (json, deadline) => deliveryOf(postBatchSync(endpoint, json, deadline)),
  };

  function deliveryOf(outcome: PostOutcome): Delivery {
    if (outcome.kind === "stored") {
      const { rejected } = outcome.receipt;
      return { kind: "stored", rejected: Array.isArray(rejected) ? rejected : [] };
    }
    if (outcome.kind === "unreachable") {
      const advice =
        "Start it with `toolfault serve`, set TOOLFAULT_URL, or record to a file with the `file` option.";
      return { kind: "try_later", problem: `cannot reach ${server} (${outcome.reason}). ${advice} ${kept}` };
    }
    const { status, reason, retryAfter } = outcome;
    const answer = `${server} answered ${status} (${reason}).`;
    if (status === 413) return { kind: "too_large" };
    if (status === 400 || status === 422)
      return { kind: "refused", problem: `${answer} The batch is dropped.` };
    const isTransient = status >= 500 || status === 429 || status === 408;
    const advice = isTransient
      ? "If this lasts, look at the server's log."
      : "Check TOOLFAULT_URL and TOOLFAULT_KEY.";
    return {
      kind: "try_later",
      problem: `${answer} ${advice} ${kept}`,
      retryAfterMs: retryAfterMs(retryAfter, Date.now()),
    };
  }
}

/** JSON Lines, one batch a line. */
export function fileSink(file: string): Sink {
  const path = resolve(file);
  function write(json: string): Delivery {
    try {
      appendLine(path, json);
      return { kind: "stored", rejected: [] };
    } catch (error) {
      return {
        kind: "try_later",
        problem: `cannot write events (${(error as Error).message}). Check the \`file\` option.`,
      };
    }
  }
  return { send: async (json) => write(json), sendSync: write };
}
