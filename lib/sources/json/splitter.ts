/** Receives what a splitter finds. Lines count from 1. */
export interface RecordSink {
  record(value: unknown, line: number): void;
  malformed(cause: string, line: number): void;
}

/** Cuts text, which arrives in pieces of any size, into JSON values. */
export interface Splitter {
  push(text: string): void;
  /** The writer has paused: gives a last value that is whole but has no line break after it yet. */
  settle(): void;
  end(): void;
}

/** In UTF-16 units. It bounds what a file with no line breaks, or an unclosed bracket, can hold in memory. */
export const RECORD_LIMIT = 128 * 1024 * 1024;
export const TOO_LONG = "the record is longer than 128 MB";

export function emitRecord(sink: RecordSink, text: string, line: number): void {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's quotation of the text is left out, as it is not redacted.
    const { message } = error as Error;
    const [cause] = message.split(/, (?:\.\.\.)?"| in JSON| at position/, 1);
    const position = Number(/ at position (\d+)/.exec(message)?.[1] ?? 0);
    const before = text.slice(0, position).trimEnd();
    return sink.malformed(`not valid JSON (${cause})`, line + before.split("\n").length - 1);
  }
  for (const item of Array.isArray(value) ? value : [value]) sink.record(item, line);
}
