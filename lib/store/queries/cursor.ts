import { z } from "zod";
import { ApiError } from "../../api/errors";
import { parseJson } from "../../core/json";
import { wellFormed } from "../../core/text";

/** A place in the order of calls. */
export interface Position {
  at: number;
  seq: number;
  id: string;
}

const position = z.tuple([z.int(), z.int(), z.string().overwrite(wellFormed)]);

const encode = (value: unknown): string => Buffer.from(JSON.stringify(value)).toString("base64url");

function decode<Value>(schema: z.ZodType<Value>, cursor: string): Value {
  const parsed = schema.safeParse(parseJson(Buffer.from(cursor, "base64url").toString()));
  if (!parsed.success) throw new ApiError(400, "cursor: must be the `next` of an earlier answer");
  return parsed.data;
}

export const cursorAt = ({ at, seq, id }: Position): string => encode([at, seq, id]);

export function positionOf(cursor: string | undefined): Position | undefined {
  if (cursor === undefined) return undefined;
  const [at, seq, id] = decode(position, cursor);
  return { at, seq, id };
}

/** Ranked lists have no stable order to hold a place in, so they page by count. */
export const cursorAfter = (offset: number): string => encode(offset);

export function offsetOf(cursor: string | undefined): number {
  return cursor === undefined ? 0 : decode(z.int().nonnegative(), cursor);
}
