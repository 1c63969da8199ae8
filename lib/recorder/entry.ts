import { classify } from "../core/classify";
import { isFailure } from "../core/clean-event";
import type { CallEvent } from "../core/event";
import { cut } from "../core/text";

/** One event, ready to send. */
export interface Entry {
  json: string;
  bytes: number;
  isFailure: boolean;
  /** The JSON of the definition that the call ran with. */
  definition?: string;
  /** Its input and other detail were removed to save space. */
  lacksDetail?: boolean;
  /** Releases the spool's copy, if there is one. */
  release?: () => void;
}

const BARE_MESSAGE_LENGTH = 200;

export function entryOf(event: CallEvent, definition?: string): Entry {
  const json = JSON.stringify(event);
  return { json, bytes: Buffer.byteLength(json), isFailure: isFailure(event), definition };
}

export function eventIn(entry: Entry): CallEvent {
  return JSON.parse(entry.json) as CallEvent;
}

/** Shrinks an event to the fields that rates, durations and loops need. */
export function removeDetail(entry: Entry): void {
  const event = eventIn(entry);
  const { input, altered, detail, message, requestId, toolUseId, stopReason, usage, ...kept } = event;
  // The class is found now, while all the evidence for it is here.
  const bare = { ...kept, class: classify(event), message: message && cut(message, BARE_MESSAGE_LENGTH) };
  Object.assign(entry, entryOf(bare, entry.definition), { lacksDetail: true });
}

/** The first entries that fit the limits, and at least one if there is any. */
export function firstEntries(entries: readonly Entry[], maxEntries: number, maxBytes: number): Entry[] {
  let bytes = 0;
  return entries
    .slice(0, maxEntries)
    .filter((entry, index) => (bytes += entry.bytes) <= maxBytes || index === 0);
}
