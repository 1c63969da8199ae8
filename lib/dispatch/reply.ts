import { CUT_OFF } from "../core/classify";
import { isObject, type JsonObject } from "../core/json";
import { asText, usageOf, type Message } from "../messages/blocks";
import type { Failure } from "./outcome";
import type { TurnFacts } from "./runtime";
import { brokeStrictSchema, notAsked, truncated } from "./wording/refusals";

export function factsOf(reply: Message, firstCallId: string): TurnFacts {
  return {
    turn: asText(reply.id) ?? firstCallId,
    model: asText(reply.model),
    stopReason: asText(reply.stop_reason),
    usage: usageOf(reply.usage),
  };
}

/** The reply is to be sent back unchanged, for the model to go on. */
export function isPaused(stopReason: string | null | undefined): boolean {
  return stopReason === "pause_turn" || stopReason === "compaction";
}

/** Null is a stream that ended before its message did. */
export function isCutOff(stopReason: string | null | undefined): boolean {
  return stopReason === null || CUT_OFF.has(stopReason ?? "");
}

/** Why the calls of a reply must not run, if they must not. */
export function refusalFor(stopReason: string | null | undefined): Failure | undefined {
  if (stopReason === undefined || stopReason === "tool_use") return undefined;
  if (stopReason === "schema_enforcement_failed") return brokeStrictSchema();
  return isCutOff(stopReason) ? truncated() : notAsked(String(stopReason));
}

/** How streamed text that is not a JSON object goes into a history, since the API takes only objects there. */
export function unparsedInput(text: string): JsonObject {
  return { INVALID_JSON: text };
}

export function unparsedTextOf(input: unknown): string | undefined {
  return isObject(input) ? asText(input.INVALID_JSON) : undefined;
}
