import { open } from "node:fs/promises";
import { Decoder } from "./decoder";

const CHUNK_BYTES = 64 * 1024;
const TAIL_BYTES = 1024;

/** Reads a file that is still being written, and remembers how far it got. */
export class GrowingFile {
  readonly #decoder = new Decoder();
  #offset = 0;
  #tail = Buffer.alloc(0);

  /** Whether what was read is still there: false once the file was emptied or written anew. */
  async isIntact(path: string): Promise<boolean> {
    const file = await open(path);
    try {
      const { length } = this.#tail;
      const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, this.#offset - length);
      return bytesRead === length && buffer.equals(this.#tail);
    } finally {
      await file.close();
    }
  }

  /** The text that was added since the last time. */
  async *readNewText(path: string): AsyncGenerator<string> {
    const file = await open(path);
    for await (const bytes of file.createReadStream({ start: this.#offset, highWaterMark: CHUNK_BYTES })) {
      const chunk = bytes as Buffer;
      this.#offset += chunk.length;
      this.#tail = Buffer.concat([this.#tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
      yield this.#decoder.write(chunk);
    }
  }
}
