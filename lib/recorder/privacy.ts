import { cleanEvent, isFailure } from "../core/clean-event";
import type { CallEvent } from "../core/event";
import { LIMITS } from "../core/limits";
import { withoutInputValues } from "../core/mask-values";
import type { Redactor } from "../core/redact";
import { cut } from "../core/text";
import type { InputPolicy } from "./options";

/** The event as it may leave the process. */
export function applyPrivacy(event: CallEvent, policy: InputPolicy, redactor: Redactor): CallEvent {
  if (policy === "always" || (policy === "failures" && isFailure(event))) return cleanEvent(event, redactor);
  const { input, message, detail } = event;
  const hide = (text?: string) =>
    text && withoutInputValues(redactor.text(cut(text, 2 * LIMITS.detailLength)), input);
  return cleanEvent({ ...event, input: undefined, message: hide(message), detail: hide(detail) }, redactor);
}
