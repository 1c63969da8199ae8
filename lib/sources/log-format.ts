import type { CallEvent, ToolDefinition } from "../core/event";
import type { JsonObject } from "../core/json";
import type { ExchangePairer } from "../formats/pairing/exchanges";
import type { Pairer, Timestamp } from "../formats/pairing/pairer";

/** What a format's reader works with. The pairers serve a whole import, since files repeat each other. */
export interface LogContext {
  pairer: Pairer;
  exchanges: ExchangePairer;
  /** The time that a record states. If it states none, an estimate. */
  timestampOf(stated: unknown): Timestamp;
  /** `project` is set only by formats that name one. */
  emit(events: CallEvent[], project?: string): void;
  define(tools: ToolDefinition[], project?: string): void;
  /** Gives up on the current record, or on one call in it. */
  refuse(cause: string): void;
}

export interface LogFormat {
  name: string;
  recognises(record: JsonObject): boolean;
  /** A reader for the records of one file. */
  open(context: LogContext): (record: JsonObject) => void;
}
