import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import type { EventBatch, IngestReceipt } from "../core/event";
import { isObject, parseJson } from "../core/json";

export interface Endpoint {
  url: string;
  key?: string;
  /** Lets the process exit while a request is under way, which `fetch` cannot do. */
  background?: boolean;
}

export type PostOutcome =
  | { kind: "stored"; receipt: IngestReceipt }
  | { kind: "refused"; status: number; reason: string; retryAfter: string | null }
  | { kind: "unreachable"; reason: string };

/** A socket holds the process open until it has connected, even in the background. */
const BACKGROUND_CONNECT_MS = 2_000;

/** One attempt to send one batch, given as a value or as its JSON. Never throws. */
export async function postBatch(
  endpoint: Endpoint,
  batch: EventBatch | string,
  signal?: AbortSignal,
): Promise<PostOutcome> {
  try {
    const response = await post(
      endpoint,
      Buffer.from(typeof batch === "string" ? batch : JSON.stringify(batch)),
      signal,
    );
    return outcomeOfAnswer(response.statusCode ?? 0, await text(response), response.headers["retry-after"]);
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    return { kind: "unreachable", reason: signal?.aborted ? "no answer in time" : message || String(code) };
  }
}

export function outcomeOfAnswer(status: number, answer: string, retryAfter?: string): PostOutcome {
  const body = parseJson(answer);
  if (status >= 200 && status < 300) {
    if (!isObject(body)) return { kind: "unreachable", reason: "something other than toolfault answered" };
    return { kind: "stored", receipt: { accepted: 0, duplicates: 0, rejected: [], ...body } };
  }
  const reason = isObject(body) && typeof body.error === "string" ? body.error : `HTTP ${status}`;
  return { kind: "refused", status, reason, retryAfter: retryAfter ?? null };
}

export function requestTo({ url, key }: Endpoint): { target: URL; headers: Record<string, string> } {
  return {
    target: new URL(`${url.replace(/\/+$/, "")}/api/v1/events`),
    headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
  };
}

function post(endpoint: Endpoint, body: Buffer, signal?: AbortSignal): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const { target, headers } = requestTo(endpoint);
    const request = (target.protocol === "https:" ? https : http).request(
      target,
      { method: "POST", headers, signal },
      resolve,
    );
    request.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was reused.
      if (request.reusedSocket && error.code === "ECONNRESET") resolve(post(endpoint, body, signal));
      else reject(error);
    });
    if (endpoint.background) {
      request.on("socket", (socket) => {
        socket.unref();
        if (!socket.connecting) return;
        const giveUp = () => socket.connecting && request.destroy(new Error("no connection in time"));
        setTimeout(giveUp, BACKGROUND_CONNECT_MS).unref();
      });
    }
    request.end(body);
  });
}
