import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

export const STANDARD_INPUT = "-";

export function isCompressed(path: string): boolean {
  return /\.gz$/i.test(path);
}

/** The UTF-8 text of a file or of standard input, piece by piece. */
export function textStream(path: string): AsyncIterable<string> {
  if (path === STANDARD_INPUT) return process.stdin.setEncoding("utf8");
  const bytes = createReadStream(path, { highWaterMark: 256 * 1024 });
  // An error in either stream reaches the reader through the last one.
  return (isCompressed(path) ? pipeline(bytes, createGunzip(), () => {}) : bytes).setEncoding("utf8");
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "no such file or folder",
  EACCES: "no permission to read it",
  EISDIR: "it is a folder",
  Z_DATA_ERROR: "it is not valid gzip",
  Z_BUF_ERROR: "its gzip data is cut short",
};

export function fileProblem(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return FILE_PROBLEMS[code ?? ""] ?? message;
}
