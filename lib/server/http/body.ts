import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { ApiError } from "../../api/errors";
import { LIMITS } from "../../core/limits";

const tooLarge = (limit: number, when = ""): ApiError =>
  new ApiError(413, `A request body may hold ${limit.toLocaleString("en-US")} bytes at most${when}.`);

/** The body, unzipped if need be. It stops reading as soon as the limit is passed. */
export async function readBody(
  request: Request,
  charge: (bytes: number) => void,
  limit: number = LIMITS.bodyBytes,
): Promise<Buffer> {
  const encoding = request.headers.get("content-encoding")?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip")
    throw new ApiError(415, "Content-Encoding must be gzip, or absent.");
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge(limit);

  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = request.body?.getReader();
  for (let chunk; (chunk = (await reader?.read())?.value); chunks.push(chunk)) {
    if ((size += chunk.length) > limit) throw tooLarge(limit);
    charge(chunk.length);
  }
  const sent = Buffer.concat(chunks);
  if (encoding === "identity") return sent;

  const unzipped = await promisify(gunzip)(sent, { maxOutputLength: limit }).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(limit, ", after decompression too");
      throw new ApiError(400, `The body is not valid gzip: ${error.message}.`);
    },
  );
  charge(unzipped.length);
  return unzipped;
}

export function parseJsonBody(body: Buffer): unknown {
  const text = decode(body);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message may quote the body, which may hold a secret.
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    throw new ApiError(400, `The body is not valid JSON${position ? `, at position ${position}` : ""}.`);
  }
}

function decode(body: Buffer): string {
  const encoding = getBOMEncoding(body) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(body);
  } catch {
    throw new ApiError(400, `The body is not valid ${encoding.toUpperCase()}. Send JSON as UTF-8.`);
  }
}
