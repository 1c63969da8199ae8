import type { CallEvent } from "../../core/event";
import { canonicalJson } from "../../core/json";
import type { Message } from "../message";
import { byPosition, Pairer } from "./pairer";

export interface ServerToolContext {
  /** Milliseconds since the epoch. */
  time: number;
  conversation?: string;
  /** The `seq` of the message's first call, of any kind. */
  firstSeq?: number;
  source?: string;
}

/** The events of the server and MCP connector tools that ran inside one assistant message. */
export function serverToolEvents(message: Message, context: ServerToolContext): CallEvent[] {
  const { time, conversation, firstSeq = 0, source } = context;
  const thread = { conversation, nextSeq: firstSeq };
  return new Pairer().read(message, {
    time,
    source,
    thread,
    place: byPosition(thread, () => canonicalJson([conversation, firstSeq, message.id])),
  });
}
