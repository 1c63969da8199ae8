import { z } from "zod";
import { instant, projectName } from "./fields";

const DAYS_RULE = "must be a whole number of days from 1 to 36500, or null";
const days = z.int(DAYS_RULE).min(1, DAYS_RULE).max(36_500, DAYS_RULE).nullable().default(null);

const periods = z.object({
  successInputDays: days.describe(
    "How long the inputs of calls that worked are kept. Null is as long as the calls.",
  ),
  callDays: days.describe(
    "How long calls are kept, with their loops, groups and findings. Null is for ever.",
  ),
  rollupDays: days.describe("How long the counts behind the charts are kept. Null is for ever."),
});
export type RetentionPeriods = z.output<typeof periods>;

export const retentionRequest = periods
  .extend({ project: projectName })
  .refine(({ successInputDays, callDays }) => (successInputDays ?? 0) <= (callDays ?? Infinity), {
    path: ["successInputDays"],
    error: "must not be more than callDays",
  })
  .refine(({ callDays, rollupDays }) => (callDays ?? Infinity) <= (rollupDays ?? Infinity), {
    path: ["rollupDays"],
    error: "needs callDays, and must not be less",
  });
export type RetentionRequest = z.output<typeof retentionRequest>;

export const retentionSchema = periods
  .extend({
    horizon: instant.nullable().describe("Earlier calls are deleted, and earlier events are rejected."),
  })
  .meta({ id: "Retention" });
export type Retention = z.output<typeof retentionSchema>;

export const erasureAnswer = z.object({
  done: z.boolean().describe("False if the project is large, and the rest is erased in the background."),
});
