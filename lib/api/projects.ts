import { z } from "zod";
import { count, instant } from "./fields";

export const projectSchema = z.object({
  name: z.string(),
  calls: count,
  firstAt: instant,
  lastAt: instant,
  receivedAt: instant.describe("When its last new call arrived."),
  dropped: count.describe("Calls that its recorders made and could not deliver, so that its counts are low."),
  droppedBy: z.record(z.string(), count).describe("The same, by reason."),
  lastDroppedAt: instant.optional().describe("When a drop was last reported."),
  isRebuilding: z.boolean().describe("Whether stored failures are being classified again."),
});
export type Project = z.output<typeof projectSchema>;

export const projectsAnswer = z.object({ projects: z.array(projectSchema) });

export const pulseAnswer = z.object({ stamp: z.string() });
