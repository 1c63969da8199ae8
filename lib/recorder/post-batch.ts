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
    const response = await post(endpoint, typeof batch === "string" ? batch : JSON.stringify(batch), signal);
    const status = response.statusCode ?? 0;
    const body = parseJson(await text(response));
    if (status >= 200 && status < 300) {
      if (!isObject(body)) return { kind: "unreachable", reason: "something other than toolfault answered" };
      return { kind: "stored", receipt: { accepted: 0, duplicates: 0, rejected: [], ...body } };
    }
    const reason = isObject(body) && typeof body.error === "string" ? body.error : `HTTP ${status}`;
    return { kind: "refused", status, reason, retryAfter: response.headers["retry-after"] ?? null };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    return { kind: "unreachable", reason: signal?.aborted ? "no answer in time" : message || String(code) };
  }
}

function post(endpoint: Endpoint, body: string, signal?: AbortSignal): Promise<http.IncomingMessage> {
  const { url, key, background } = endpoint;
  return new Promise((resolve, reject) => {
    const target = new URL(`${url.replace(/\/+$/, "")}/api/v1/events`);
    const headers = {
      "content-type": "application/json",
      ...(key ? { authorization: `Bearer ${key}` } : {}),
    };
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
    if (background) {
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
