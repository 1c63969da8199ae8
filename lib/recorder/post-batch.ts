import type { EventBatch, IngestReceipt } from "../core/event";

export interface Endpoint {
  url: string;
  key?: string;
}

export type PostOutcome =
  | { kind: "stored"; receipt: IngestReceipt }
  | { kind: "refused"; status: number; reason: string; retryAfter: string | null }
  | { kind: "unreachable"; reason: string };

/** One attempt to send one batch, given as a value or as its JSON. Never throws. */
export async function postBatch(
  { url, key }: Endpoint,
  batch: EventBatch | string,
  signal?: AbortSignal,
): Promise<PostOutcome> {
  try {
    const response = await fetch(`${url.replace(/\/+$/, "")}/api/v1/events`, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
      body: typeof batch === "string" ? batch : JSON.stringify(batch),
      signal,
    });
    if (response.ok) return { kind: "stored", receipt: (await response.json()) as IngestReceipt };
    const body = (await response.json().catch(() => undefined)) as { error?: unknown } | undefined;
    return {
      kind: "refused",
      status: response.status,
      reason: typeof body?.error === "string" ? body.error : `HTTP ${response.status}`,
      retryAfter: response.headers.get("retry-after"),
    };
  } catch (error) {
    const { cause, message } = error as Error;
    return { kind: "unreachable", reason: cause instanceof Error ? cause.message : message };
  }
}
