import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { UNDECODABLE } from "./json/splitter";

const LINE_FEED = 0x0a;

/** Turns a file's bytes, in pieces of any size, into text: UTF-16 if a byte-order mark says so, else UTF-8. */
export class Decoder {
  #decoder: InstanceType<typeof TextDecoder> | undefined;
  #head: Buffer = Buffer.alloc(0);

  write(bytes: Buffer): string {
    if (!this.#decoder) {
      bytes = this.#head = Buffer.concat([this.#head, bytes]);
      if (bytes.length < 2) return "";
      const encoding = getBOMEncoding(bytes) ?? "utf-8";
      this.#decoder = new TextDecoder(encoding, { fatal: encoding === "utf-8" });
    }
    // A line at a time, so that bad bytes cost the record that holds them and no other.
    const lines: string[] = [];
    for (let start = 0, end; start < bytes.length; start = end) {
      end = bytes.indexOf(LINE_FEED, start) + 1 || bytes.length;
      const line = bytes.subarray(start, end);
      try {
        lines.push(this.#decoder.decode(line, { stream: true }));
      } catch {
        this.#decoder = new TextDecoder("utf-8", { fatal: true });
        const text = line.toString();
        // If this piece has no bad byte, the previous piece ended with one.
        lines.push(text.includes("\uFFFD") ? text.replaceAll("\uFFFD", UNDECODABLE) : UNDECODABLE + text);
      }
    }
    return lines.join("");
  }
}
