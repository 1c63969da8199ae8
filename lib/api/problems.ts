import { z } from "zod";
import { count, failureClass, instant, nextCursor, projectName } from "./fields";
import { PROBLEM_STATES } from "./filters";

/** What an error group and a finding have in common. */
export const problemSchema = z.object({
  id: z.string(),
  tool: z.string(),
  state: z.enum(PROBLEM_STATES),
  failures: count,
  conversations: count,
  turns: count.describe("Model turns that had this failure."),
  tokens: count.describe("Of those turns, each counted once."),
  followed: count.describe("Failures after which the model called the tool again."),
  recovered: count.describe("Failures after which that next call worked."),
  firstSeen: instant,
  lastSeen: instant,
});
export type Problem = z.output<typeof problemSchema>;

export const groupSchema = problemSchema
  .extend({ class: failureClass, template: z.string() })
  .meta({ id: "Group" });
export type Group = z.output<typeof groupSchema>;

export const groupsAnswer = z.object({ groups: z.array(groupSchema), next: nextCursor });

export const triageSchema = z.object({ project: projectName, state: z.enum(["open", "resolved", "muted"]) });
export type TriageState = z.output<typeof triageSchema>["state"];
