// PostgreSQL's binary form of a list. It needs no escaping here and no parsing there.
import pg from "pg";
import type { SentColumn } from "./columns";

const { TEXT, INT8, BOOL } = pg.types.builtins;
const ELEMENT_TYPES = { TEXT, BIGINT: INT8, BOOLEAN: BOOL };
const WORD = 4;
const WORD_VALUES = 2 ** 32;
const NULL_LENGTH = -1;
const MAX_BYTES_A_UNIT = 3;

export function binaryArray({ type, values }: SentColumn): Buffer {
  // Its dimensions, whether it has nulls, the type, the length and the first index.
  const header = [1, Number(values.includes(null)), ELEMENT_TYPES[type], values.length, 1];
  let room = WORD * header.length;
  for (const value of values)
    room += WORD + (typeof value === "string" ? MAX_BYTES_A_UNIT * value.length : 2 * WORD);

  const bytes = Buffer.allocUnsafe(room);
  const view = new DataView(bytes.buffer, bytes.byteOffset, room);
  function put(value: string | number | boolean, at: number): number {
    if (typeof value === "string") return bytes.write(value, at);
    if (typeof value === "boolean") return bytes.writeUInt8(Number(value), at) - at;
    view.setInt32(at, Math.floor(value / WORD_VALUES));
    view.setUint32(at + WORD, value);
    return 2 * WORD;
  }

  let end = header.reduce((at, word) => bytes.writeInt32BE(word, at), 0);
  for (const value of values) {
    const length = value === null ? 0 : put(value, end + WORD);
    view.setInt32(end, value === null ? NULL_LENGTH : length);
    end += WORD + length;
  }
  return bytes.subarray(0, end);
}
