import { z } from "zod";
import { explain } from "../../api/errors";
import { definitionSchema, eventSchema, type Receipt } from "../../api/events";
import { cleanDefinition } from "../../core/clean-definition";
import { cleanEvent } from "../../core/clean-event";
import type { Alias, SpanRef } from "../../core/event";
import { toolVersionOf } from "../../core/ids";
import { LIMITS } from "../../core/limits";
import { formatTime } from "../../core/time";
import { isFailure, toRow, type CallRow } from "../call-row";
import { mapInSlices } from "../in-slices";
import type { Policy } from "../retention/policy";

export interface Definition {
  tool: string;
  version: string;
  /** The definition as redacted JSON. */
  definition: string;
}

/** What one sender said of a call, and how to find what others have said of it. */
export interface Report {
  call: CallRow;
  alias?: Alias;
  span?: SpanRef;
}

interface Checked<Item> {
  good: Item[];
  rejected: Receipt["rejected"];
}

const compiledEventSchema = z.compile(eventSchema);

async function checkEach<Item extends object>(
  items: unknown[],
  check: (item: unknown) => Item | string,
): Promise<Checked<Item>> {
  const checked: Checked<Item> = { good: [], rejected: [] };
  (await mapInSlices(items, check)).forEach((outcome, index) => {
    if (typeof outcome === "string") checked.rejected.push({ index, reason: outcome });
    else checked.good.push(outcome);
  });
  return checked;
}

export function checkEvents(
  events: unknown[],
  { callsFrom, successInputsFrom }: Policy,
  now: number,
): Promise<Checked<Report>> {
  return checkEach(events, (event) => {
    const parsed = compiledEventSchema.safeParse(event);
    if (!parsed.success) return explain(parsed.error);
    const { alias, span } = parsed.data;
    const sent = toRow(cleanEvent(parsed.data));
    if (sent.at > now + LIMITS.futureMs)
      return `at: is in the future: the server's time is ${formatTime(now)}`;
    // A call cannot have begun after it arrived.
    const call = sent.at > now + LIMITS.clockSkewMs ? { ...sent, at: now, atEstimated: true } : sent;
    if (call.at < callsFrom) return `at: is before ${formatTime(callsFrom)}, the project's retention horizon`;
    const keepsInput = call.at >= successInputsFrom || isFailure(call);
    return { call: keepsInput ? call : { ...call, input: null, altered: null }, alias, span };
  });
}

export function checkDefinitions(tools: unknown[]): Promise<Checked<Definition>> {
  return checkEach(tools, (tool) => {
    const parsed = definitionSchema.safeParse(tool);
    if (!parsed.success) return explain(parsed.error);
    try {
      const definition = JSON.stringify(cleanDefinition(parsed.data));
      if (definition.length > LIMITS.definitionSize)
        return `must be at most ${LIMITS.definitionSize} characters of JSON`;
      return { tool: parsed.data.name, version: toolVersionOf(parsed.data), definition };
    } catch (error) {
      if (error instanceof RangeError) return "input_schema: is nested too deeply";
      throw error;
    }
  });
}
