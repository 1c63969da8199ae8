import type { CallEvent } from "./event";
import { LIMITS } from "./limits";
import { withoutInputSecrets } from "./mask-values";
import { defaultRedactor, type Redactor } from "./redact";
import { cleanText, snapshot } from "./snapshot";

/** The event with its free text redacted, well formed and cut. Senders and the server both apply it. */
export function cleanEvent(event: CallEvent, redactor: Redactor = defaultRedactor): CallEvent {
  const clean = { ...event };
  const { errorCode, requestId, input, altered } = event;
  if (input !== undefined) {
    const copy = snapshot(input, redactor);
    clean.input = copy.value;
    if (copy.altered.length > 0) clean.altered = [...new Set([...(altered ?? []), ...copy.altered])];
  }
  if (altered && (input === undefined || clean.altered?.length === 0)) delete clean.altered;
  if (event.message !== undefined) cleanErrorText(clean, "message", LIMITS.messageLength);
  if (event.detail !== undefined) cleanErrorText(clean, "detail", LIMITS.detailLength);
  if (errorCode !== undefined) clean.errorCode = cleanText(errorCode, LIMITS.nameLength, redactor);
  if (requestId !== undefined) clean.requestId = cleanText(requestId, LIMITS.nameLength, redactor);
  return clean;

  function cleanErrorText(target: CallEvent, field: "message" | "detail", limit: number): void {
    // Of a result that did not fail, nothing is kept.
    if (!isFailure(event)) return void delete target[field];
    const text = cleanText(event[field]!, limit, redactor);
    target[field] = target.altered
      ? cleanText(withoutInputSecrets(text, input, redactor), limit, redactor)
      : text;
  }
}

export function isFailure(event: Pick<CallEvent, "isError" | "class">): boolean {
  return event.isError || event.class !== undefined;
}
