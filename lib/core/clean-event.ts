import type { CallEvent } from "./event";
import { LIMITS } from "./limits";
import { defaultRedactor, type Redactor } from "./redact";
import { cleanText, snapshot } from "./snapshot";

/** The event with its free text redacted, well formed and cut. Senders and the server both apply it. */
export function cleanEvent(event: CallEvent, redactor: Redactor = defaultRedactor): CallEvent {
  const { message, detail, errorCode, requestId, input, altered, ...rest } = event;
  const clean: CallEvent = rest;
  // Of a result that did not fail, nothing is kept.
  if (event.isError || event.class !== undefined) {
    if (message !== undefined) clean.message = cleanText(message, LIMITS.messageLength, redactor);
    if (detail !== undefined) clean.detail = cleanText(detail, LIMITS.detailLength, redactor);
  }
  if (errorCode !== undefined) clean.errorCode = cleanText(errorCode, LIMITS.nameLength, redactor);
  if (requestId !== undefined) clean.requestId = cleanText(requestId, LIMITS.nameLength, redactor);
  if (input !== undefined) {
    const copy = snapshot(input, redactor);
    clean.input = copy.value;
    const pointers = altered ? [...new Set([...altered, ...copy.altered])] : copy.altered;
    if (pointers.length > 0) clean.altered = pointers;
  }
  return clean;
}
