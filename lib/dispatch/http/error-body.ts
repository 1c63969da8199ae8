import { asText, isObject, parseJson, type JsonObject } from "../../core/json";
import { cut } from "../../core/text";

/** What the body of a failed response says. */
export interface ErrorBody {
  code?: string;
  message?: string;
  /** Which fields were wrong, as JSON. */
  details?: string;
  requestId?: string;
  retryAfterMs?: number;
  retryable?: boolean;
}

const MAX_BODY_BYTES = 64 * 1024;
const MAX_DETAILS_LENGTH = 400;

/** The start of a body. A body that is endless, broken or already read gives what could be had. */
export async function readStart(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  try {
    const reader = response.body?.getReader();
    for (let bytes = 0; reader && bytes < MAX_BODY_BYTES;) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      bytes += value.length;
    }
    void reader?.cancel().catch(() => undefined);
  } catch {
    // The status alone is enough to go on.
  }
  return Buffer.concat(chunks).toString();
}

/** A body that is a sentence, and neither JSON nor a page. */
export function plainMessageOf(text: string): string | undefined {
  return /^\s*[^\s<{[]/.test(text) ? cut(text.trim(), MAX_DETAILS_LENGTH) : undefined;
}

/** Reads `application/problem+json`, `{error: {code, message, request_id}}` and their flat relatives. */
export function parseErrorBody(text: string): ErrorBody {
  const body = parseJson(text);
  if (!isObject(body)) return {};
  const error: JsonObject = isObject(body.error) ? { ...body, ...body.error } : body;
  const { title, detail, type, retry_after_seconds: seconds, retryable } = error;
  const problemType = type === "about:blank" ? undefined : asText(type)?.split(/[/#:]/).at(-1);
  const details =
    error.details ?? error.errors ?? error["invalid-params"] ?? (asText(detail) ? undefined : detail);
  return {
    code: asText(error.code) ?? asText(problemType),
    message:
      asText(error.message) ??
      asText([asText(title), asText(detail)].filter(Boolean).join(": ")) ??
      asText(body.error),
    details:
      details == null || Object.keys(details).length === 0
        ? undefined
        : cut(JSON.stringify(details), MAX_DETAILS_LENGTH),
    requestId: asText(error.request_id) ?? asText(error.requestId),
    retryAfterMs: typeof seconds === "number" && seconds >= 0 ? seconds * 1000 : undefined,
    retryable: typeof retryable === "boolean" ? retryable : undefined,
  };
}
