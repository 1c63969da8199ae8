import { emitRecord, RECORD_LIMIT, TOO_LONG, type RecordSink, type Splitter } from "./splitter";

const CUT_SHORT = "the record that starts here is cut short";

/**
 * Objects that span lines, one after another or in an array. Each is parsed when it closes,
 * so an array is never held whole, and a broken object costs that object only.
 */
export class DocumentSplitter implements Splitter {
  readonly #sink: RecordSink;
  #line = 1;
  #recordLine = 1;
  #strayLine = 0;
  #partial = "";
  #depth = 0;
  #inString = false;
  #escaped = false;
  #previous = "";

  constructor(sink: RecordSink) {
    this.#sink = sink;
  }

  push(text: string): void {
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      const char = text.charAt(index);
      if (char === "\n") {
        this.#line++;
        // No JSON string has a line break, so a missing quote does no harm beyond its line.
        this.#inString = this.#escaped = false;
      } else if (this.#inString) {
        this.#inString = this.#escaped || char !== '"';
        this.#escaped = !this.#escaped && char === "\\";
      } else if (char > " ") {
        // An object where no value can stand is the next record.
        if (char === "{" && !"[,:".includes(this.#previous)) this.end();
        if (char === "{" && this.#depth === 0) {
          start = index;
          this.#recordLine = this.#line;
        }
        if (this.#closesRecord(char)) {
          emitRecord(this.#sink, this.#partial + text.slice(start, index + 1), this.#recordLine);
          this.#partial = "";
        }
      }
    }
    if (this.#depth > 0) this.#partial += text.slice(start);
    if (this.#partial.length > RECORD_LIMIT) this.#abandon(TOO_LONG);
  }

  settle(): void {}

  end(): void {
    if (this.#depth > 0) this.#abandon(CUT_SHORT);
  }

  #closesRecord(char: string): boolean {
    this.#previous = char;
    if (char === "{") this.#depth++;
    else if (this.#depth === 0) this.#checkSeparator(char);
    else if (char === '"') this.#inString = true;
    else if (char === "}") return --this.#depth === 0;
    return false;
  }

  #checkSeparator(char: string): void {
    if ("[],\uFEFF".includes(char) || this.#strayLine === this.#line) return;
    this.#strayLine = this.#line;
    this.#sink.malformed("not a JSON object", this.#line);
  }

  #abandon(cause: string): void {
    this.#sink.malformed(cause, this.#recordLine);
    this.#depth = 0;
    this.#partial = "";
  }
}
