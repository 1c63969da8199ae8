import fs from "node:fs";
import { dirname } from "node:path";
import { DEFAULT_PROJECT } from "../core/event";
import { batchJson } from "./batch-json";
import { makeFolder } from "./make-folder";

const NEWLINE = 0x0a;
/**
 * Ends a half-written line, and adds an empty batch. With two whole records after it, the file still reads as
 * JSON Lines.
 */
const AFTER_TORN_LINE = `\n${batchJson(DEFAULT_PROJECT, [], [])}\n`;

/** Adds a line to a file that other processes may be adding to. Throws unless the line is there, whole and alone. */
export function appendLine(path: string, text: string): void {
  makeFolder(dirname(path));
  // A pipe or a device cannot be read back.
  if (fs.statSync(path, { throwIfNoEntry: false })?.isFile() === false)
    return fs.appendFileSync(path, `${text}\n`);
  const file = fs.openSync(path, "a+", 0o600);
  try {
    const start = fs.fstatSync(file).size;
    const followsTornLine = start > 0 && read(file, start - 1, start)[0] !== NEWLINE;
    const line = Buffer.from(`${followsTornLine ? AFTER_TORN_LINE : ""}${text}\n`);
    // A single write is not interleaved with those of other processes. `appendFile` may make several.
    const written = fs.writeSync(file, line);
    const end = fs.fstatSync(file).size;
    const wasAlone = end === start + written;
    if (written < line.length) {
      if (wasAlone) blankOut(path, start, written);
      throw new Error("the disk is full");
    }
    if (!wasAlone && !holdsLine(read(file, start, end), line))
      throw new Error("another process broke off in the middle of a line");
  } finally {
    fs.closeSync(file);
  }
}

function read(file: number, start: number, end: number): Buffer {
  const bytes = Buffer.alloc(Math.max(end - start, 0));
  return bytes.subarray(0, fs.readSync(file, bytes, 0, bytes.length, start));
}

function holdsLine(bytes: Buffer, line: Buffer): boolean {
  const at = bytes.indexOf(line);
  return at === 0 || (at > 0 && (line[0] === NEWLINE || bytes[at - 1] === NEWLINE));
}

/** Turns half a line into a blank one. Cutting it off could take what another process has just added. */
function blankOut(path: string, start: number, length: number): void {
  const file = fs.openSync(path, "r+");
  try {
    fs.writeSync(file, "\n".padStart(length).slice(0, length), start);
  } finally {
    fs.closeSync(file);
  }
}
