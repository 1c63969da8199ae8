import type QuickLRU from "quick-lru";
import type { CallEvent } from "../core/event";
import { isGloballyUniqueId } from "../core/ids";
import type { Redactor } from "../core/redact";
import type { Message } from "../formats/message";
import type { Recorder } from "../recorder/recorder";
import type { AnsweredCalls } from "./answered-calls";
import type { Clock } from "./clock";
import type { Tool } from "./define-tool";

/** What the model's message says of all the calls in it. */
export type TurnFacts = Pick<CallEvent, "turn" | "model" | "stopReason" | "usage">;

export function turnFactsOf({ id, model, stopReason, usage }: Message, firstCallId: string): TurnFacts {
  return { turn: id ?? firstCallId, model, stopReason, usage };
}

/** What a dispatcher and its middleware tell each other. */
export interface SharedCalls {
  /** The conversation of each call that the dispatcher has recorded, by `sharedKeyOf`. */
  recorded: QuickLRU<string, string>;
  /** The calls that the middleware has recorded, likewise. It sees a server tool's call first. */
  observed: QuickLRU<string, true>;
  /** The SDK's tool runner does not show a tool the message that asked for it. By tool-use id. */
  turns: QuickLRU<string, TurnFacts>;
}

/** An id such as `call_0` comes again for other tools, of which the dispatcher may run only some. */
export function sharedKeyOf({ toolUseId = "", tool }: Pick<CallEvent, "toolUseId" | "tool">): string {
  return isGloballyUniqueId(toolUseId) ? toolUseId : `${toolUseId} ${tool}`;
}

/** What all the conversations of one dispatcher share. */
export interface Runtime {
  tools: ReadonlyMap<string, { tool: Tool; version: string }>;
  recorder: Recorder;
  redactor: Redactor;
  clock: Clock;
  concurrency: number;
  answered: AnsweredCalls;
  /** The ids such as `toolu_01` that a call has had. Only the first to have one may be stored under it. */
  aliased: QuickLRU<string, true>;
  /** Only once there is a middleware. */
  shared?: SharedCalls;
}
