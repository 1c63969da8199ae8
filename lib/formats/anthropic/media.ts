export const IMAGE_TYPE = /^image\/(jpeg|png|gif|webp)$/;
export const PDF_TYPE = /^application\/pdf$/;

/** How each type's bytes begin, as Latin-1. */
const SIGNATURES = Object.entries({
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF[^]{4}WEBP/,
  "application/pdf": /^%PDF/,
  "text/html or image/svg+xml": /^\s*<[!?a-z]/i,
});

/** The media type that the bytes show, if it is one that is known here. */
export function mediaTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 16);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** The longer side in pixels of a PNG, GIF or JPEG image. Zero for any other. */
export function longerSideOf(bytes: Buffer): number {
  const type = mediaTypeOf(bytes);
  if (bytes.length < 24) return 0;
  if (type === "image/png") return Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20));
  if (type === "image/gif") return Math.max(bytes.readUInt16LE(6), bytes.readUInt16LE(8));
  if (type !== "image/jpeg") return 0;
  // Each segment gives its length. The size is in the one that starts the frame.
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    const isFrame = bytes[at + 1]! >= 0xc0 && bytes[at + 1]! <= 0xc3;
    if (isFrame) return Math.max(bytes.readUInt16BE(at + 5), bytes.readUInt16BE(at + 7));
  }
  return 0;
}
