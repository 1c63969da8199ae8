import { group } from "d3-array";
import QuickLRU from "quick-lru";
import type { CallEvent, Usage } from "../../core/event";
import { hashOf } from "../../core/ids";
import type { Report } from "./call";
import { MODEL_SPAN } from "./conventions";
import { firstCount, firstText, type TelemetryRecord } from "./records";

const REMEMBERED_PARENTS = 5_000;
const REMEMBERED_REQUESTS = 8;

interface ModelRequest {
  start: number;
  facts: Pick<CallEvent, "turn" | "model" | "usage">;
}

const familyOf = ({ traceId, parentSpanId }: TelemetryRecord) => parentSpanId && `${traceId} ${parentSpanId}`;

/**
 * Works out each call's turn, which no convention records. Without it, three parallel failures would look
 * like a loop.
 */
export class Turns {
  readonly #requests = new QuickLRU<string, ModelRequest[]>({ maxSize: REMEMBERED_PARENTS });

  /**
   * A call's turn is the last model span with the same parent. Failing that, calls that overlap in time share
   * a turn.
   */
  assign(reports: readonly Report[], records: readonly TelemetryRecord[]): void {
    const modelSpans = group(records.filter(MODEL_SPAN.recognises), familyOf);
    const calls = group(reports, ({ record }) => familyOf(record));
    for (const family of new Set([...modelSpans.keys(), ...calls.keys()])) {
      if (!family) continue;
      const requests = [
        ...(this.#requests.get(family) ?? []),
        ...(modelSpans.get(family) ?? []).map(requestOf),
      ];
      requests.sort((a, b) => a.start - b.start);
      if (requests.length > 0) this.#requests.set(family, requests.slice(-REMEMBERED_REQUESTS));
      assignAmongSiblings(calls.get(family) ?? [], requests);
    }
  }
}

function assignAmongSiblings(reports: Report[], requests: ModelRequest[]): void {
  let begun = 0;
  let overlap = { turn: "", end: 0 };
  for (const { event, record } of reports.sort((a, b) => a.record.start - b.record.start)) {
    while ((requests[begun]?.start ?? Infinity) < record.start) begun++;
    if (record.start >= overlap.end) overlap = { turn: event.id, end: 0 };
    overlap.end = Math.max(overlap.end, record.end);
    Object.assign(event, requests[begun - 1]?.facts ?? { turn: overlap.turn });
  }
}

function requestOf({ attributes, traceId = "", spanId = "", start }: TelemetryRecord): ModelRequest {
  const model = firstText(attributes, MODEL_SPAN.model);
  return { start, facts: { turn: hashOf(traceId, spanId), model, usage: usageIn(attributes) } };
}

function usageIn(attributes: TelemetryRecord["attributes"]): Usage | undefined {
  const count = (field: keyof Usage) => firstCount(attributes, MODEL_SPAN[field]);
  const [input, outputTokens] = [count("inputTokens"), count("outputTokens")];
  if (input === undefined || outputTokens === undefined) return undefined;
  const [cacheReadTokens, cacheWriteTokens] = [count("cacheReadTokens"), count("cacheWriteTokens")];
  const inputTokens = Math.max(input - (cacheReadTokens ?? 0) - (cacheWriteTokens ?? 0), 0);
  return { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens };
}
