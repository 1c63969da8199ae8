import { parseJson } from "../../core/json";
import { emitRecord, RECORD_LIMIT, TOO_LONG, type RecordSink, type Splitter } from "./splitter";

/** JSON Lines: a bad line costs that line only. */
export class LineSplitter implements Splitter {
  readonly #sink: RecordSink;
  #line = 1;
  #partial = "";
  #tooLong = false;

  constructor(sink: RecordSink) {
    this.#sink = sink;
  }

  push(text: string): void {
    let start = 0;
    for (let end; (end = text.indexOf("\n", start)) >= 0; start = end + 1) {
      this.#partial += text.slice(start, end);
      this.end();
      this.#line++;
    }
    this.#tooLong ||= this.#partial.length > RECORD_LIMIT;
    this.#partial = this.#tooLong ? "" : this.#partial + text.slice(start);
  }

  flush(): void {
    if (typeof parseJson(this.#partial.trim()) === "object") this.end();
  }

  end(): void {
    // Trimming also removes a byte-order mark, which joined files have in the middle.
    const text = this.#partial.trim();
    if (this.#tooLong) this.#sink.malformed(TOO_LONG, this.#line);
    else if (text[0] === "{" || text[0] === "[") emitRecord(this.#sink, text, this.#line);
    else if (text !== "") this.#sink.malformed("not a JSON object", this.#line);
    this.#partial = "";
    this.#tooLong = false;
  }
}
