import { z } from "zod";
import type { CallEvent } from "../core/event";
import { eventSchema } from "./events";
import { nextCursor } from "./fields";

export const callsAnswer = z.object({
  calls: z.array(eventSchema),
  next: nextCursor,
});

export const violationSchema = z.object({
  finding: z.string(),
  cause: z.string(),
  path: z.string(),
  pointer: z.string().describe("Where the offending value stands in this input."),
  sentAs: z.string().optional(),
  allowed: z.string(),
});
export type CallViolation = z.output<typeof violationSchema>;

/** A call, with what the rules make of it. */
export interface ClassifiedCall {
  call: CallEvent;
  violations: CallViolation[];
  isRetry: boolean;
}

export interface CallPage {
  calls: ClassifiedCall[];
  next: string | null;
}

export interface CallDetail extends ClassifiedCall {
  group?: { id: string; template: string };
  /** The id of the loop that the call is part of. */
  loop?: string;
  /** The conversation's following calls of any tool, and the model's next call of this one. */
  following: CallEvent[];
  nextOfTool?: CallEvent;
}
