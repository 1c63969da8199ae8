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
  /** The brackets that are open in the record, outermost first. */
  readonly #open: string[] = [];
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
        if (char === "{" && !this.#expectsValue()) this.end();
        if (char === "{" && this.#open.length === 0) {
          start = index;
          this.#recordLine = this.#line;
        }
        if (this.#closesRecord(char)) {
          emitRecord(this.#sink, this.#partial + text.slice(start, index + 1), this.#recordLine);
          this.#partial = "";
        }
      }
    }
    if (this.#open.length > 0) this.#partial += text.slice(start);
    if (this.#partial.length > RECORD_LIMIT) this.#abandon(TOO_LONG);
  }

  flush(): void {}

  end(): void {
    if (this.#open.length > 0) this.#abandon(CUT_SHORT);
  }

  /** After a comma an array takes a value, but an object takes a key. */
  #expectsValue(): boolean {
    return this.#previous === "," ? this.#open.at(-1) === "[" : "[:".includes(this.#previous);
  }

  #closesRecord(char: string): boolean {
    this.#previous = char;
    if (char === "{") this.#open.push(char);
    else if (this.#open.length === 0) this.#checkSeparator(char);
    else if (char === '"') this.#inString = true;
    else if (char === "[") this.#open.push(char);
    else if (char === "]" && this.#open.at(-1) === "[") this.#open.pop();
    else if (char === "}") {
      this.#open.length = this.#open.lastIndexOf("{");
      return this.#open.length === 0;
    }
    return false;
  }

  #checkSeparator(char: string): void {
    if ("[],\uFEFF".includes(char) || this.#strayLine === this.#line) return;
    this.#strayLine = this.#line;
    this.#sink.malformed("not a JSON object", this.#line);
  }

  #abandon(cause: string): void {
    this.#sink.malformed(cause, this.#recordLine);
    this.#open.length = 0;
    this.#partial = "";
  }
}
