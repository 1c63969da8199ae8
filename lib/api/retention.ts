import { z } from "zod";
import { instant, projectName } from "./fields";

export const MOST_DAYS = 36_500;
const DAYS_RULE = `must be a whole number of days from 1 to ${MOST_DAYS}, or left out`;
const days = z.int(DAYS_RULE).min(1, DAYS_RULE).max(MOST_DAYS, DAYS_RULE).nullable().default(null);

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
  .extend({
    project: projectName,
    ifPeriods: periods
      .optional()
      .describe("The periods when you read them. If they have changed since, the answer is 409."),
  })
  .refine(({ successInputDays, callDays }) => (successInputDays ?? 0) <= (callDays ?? Infinity), {
    path: ["successInputDays"],
    error: "must not be more than callDays",
  })
  .refine(({ callDays, rollupDays }) => (callDays ?? Infinity) <= (rollupDays ?? Infinity), {
    path: ["rollupDays"],
    error: "needs a limit on callDays, and must not be less than it",
  });
export type RetentionRequest = z.output<typeof retentionRequest>;

export const retentionSchema = periods
  .extend({
    horizon: instant.nullable().describe("Earlier calls are deleted, and earlier events are rejected."),
  })
  .meta({ id: "Retention" });
export type Retention = z.output<typeof retentionSchema>;

export const erasureAnswer = z.object({
  done: z.boolean().describe("False if the rest is erased in the background."),
});
