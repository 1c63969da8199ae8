import { createReadStream } from "node:fs";
import { unpack } from "./bytes";
import { Decoder } from "./decoder";

export const STANDARD_INPUT = "-";

/** The text of a file or of standard input, piece by piece. */
export async function* textStream(path: string): AsyncGenerator<string> {
  const source =
    path === STANDARD_INPUT ? process.stdin : createReadStream(path, { highWaterMark: 256 * 1024 });
  const decoder = new Decoder();
  for await (const bytes of unpack(source, path)) yield decoder.write(bytes);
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
