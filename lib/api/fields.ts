import { z } from "zod";
import { BLAMES, FAILURE_CLASSES } from "../core/classes";
import { LIMITS } from "../core/limits";
import { wellFormed } from "../core/text";

export const text = z.string({ error: ({ input }) => (input === undefined ? "is missing" : "must be text") });

const nameUpTo = (limit: number) =>
  text.min(1, "must not be empty").max(limit, `must be at most ${limit} characters`).overwrite(wellFormed);

export const name = nameUpTo(LIMITS.nameLength);
export const projectName = nameUpTo(LIMITS.projectLength);

export const failureClass = z.enum(FAILURE_CLASSES, `must be one of ${FAILURE_CLASSES.join(", ")}`);
export const blame = z.enum(BLAMES, `must be one of ${BLAMES.join(", ")}`);

export const count = z.int().nonnegative();
export const instant = z.string().meta({ format: "date-time" });
export const nextCursor = z
  .string()
  .nullable()
  .describe("Pass as `cursor` for the next page; null on the last.");
