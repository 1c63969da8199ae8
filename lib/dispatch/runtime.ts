import type { CallEvent } from "../core/event";
import type { Redactor } from "../core/redact";
import type { RecentMap } from "../messages/recent-map";
import type { Recorder } from "../recorder/recorder";
import type { AnsweredCalls } from "./answered-calls";
import type { Clock } from "./clock";
import type { Tool } from "./define-tool";

/** What the model's message says of all the calls in it. */
export type TurnFacts = Pick<CallEvent, "turn" | "model" | "stopReason" | "usage">;

/** What a dispatcher and its middleware tell each other, by tool-use id. */
export interface SharedCalls {
  /** The conversation of each call that the dispatcher has recorded. */
  recorded: RecentMap<string>;
  /** The SDK's tool runner does not show a tool the message that asked for it. */
  turns: RecentMap<TurnFacts>;
}

/** What all the conversations of one dispatcher share. */
export interface Runtime {
  tools: ReadonlyMap<string, { tool: Tool; version: string }>;
  recorder: Recorder;
  redactor: Redactor;
  clock: Clock;
  concurrency: number;
  answered: AnsweredCalls;
  /** Only once there is a middleware. */
  shared?: SharedCalls;
}
