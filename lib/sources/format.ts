import type { CallEvent, ToolDefinition } from "../core/event";
import type { JsonObject } from "../core/json";
import type { ExchangePairer } from "../messages/exchanges";
import type { Moment, Pairer } from "../messages/pairer";

/** What a format's reader works with. The pairers serve a whole import, since files repeat each other. */
export interface FormatContext {
  pairer: Pairer;
  exchanges: ExchangePairer;
  /** The time that a record states. If it states none, an estimate. */
  momentOf(stated: unknown): Moment;
  /** `project` is set only by formats that name one. */
  emit(events: CallEvent[], project?: string): void;
  define(tools: ToolDefinition[], project?: string): void;
  /** Gives up on the current record, or on one call in it. */
  refuse(cause: string): void;
}

export interface Format {
  name: string;
  recognises(record: JsonObject): boolean;
  /** A reader for the records of one file. */
  open(context: FormatContext): (record: JsonObject) => void;
}
