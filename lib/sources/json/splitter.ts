/** Receives what a splitter finds. Lines count from 1. */
export interface RecordSink {
  record(value: unknown, line: number): void;
  malformed(cause: string, line: number): void;
}

/** Cuts text, which arrives in pieces of any size, into JSON values. */
export interface Splitter {
  push(text: string): void;
  /** Call this when the writer pauses. It emits a last value that is complete but has no line break yet. */
  flush(): void;
  end(): void;
}

/** In UTF-16 units. It bounds what a file with no line breaks, or an unclosed bracket, can hold in memory. */
export const RECORD_LIMIT = 128 * 1024 * 1024;
export const TOO_LONG = "the record is longer than 128 MB";

/** Stands for bytes that are not UTF-8. It is half of a surrogate pair, which no decoded text has. */
export const UNDECODABLE = "\uDC80";
export const NOT_UTF8 =
  "not valid UTF-8: the file is in another encoding, such as Windows-1252. Save it as UTF-8";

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
  if (!text.isWellFormed())
    return sink.malformed(
      NOT_UTF8,
      line + text.slice(0, text.search(/\p{Surrogate}/u)).split("\n").length - 1,
    );
  for (const item of Array.isArray(value) ? value : [value]) sink.record(item, line);
}
