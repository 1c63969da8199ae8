import { z } from "zod";
import type { ToolDefinition } from "../core/event";
import type { Interval, Proportion } from "../core/statistics";
import { count, projectName } from "./fields";

/** One field of a tool's input, with the fields inside it. An array's items are a child named `[]`. */
export interface FieldNode {
  name: string;
  path: string;
  /** What the schema allows, as a phrase. Absent for a field that only the calls have. */
  allows?: string;
  description?: string;
  required: boolean;
  /** The findings at exactly this path, most failures first. */
  findings: { id: string; cause: string; failures: number }[];
  /** The failures of those findings, added up. */
  failures: number;
  children: FieldNode[];
}

/** `unchanged` is said only when there are calls enough to rule out a change of five points. */
export type ChangeVerdict = "fixed" | "worse" | "unchanged" | "too_early";

/** An error rate under one version of a definition, against the rate under the version before. */
export interface Comparison {
  before: Proportion;
  after: Proportion;
  /** The 95% interval of the rate after minus the rate before. */
  change: Interval;
  verdict: ChangeVerdict;
}

/** The first call with a changed definition. A tool's first version is no change. */
export interface VersionChange {
  tool: string;
  version: string;
  at: string;
}

export interface ComparedChange extends VersionChange {
  comparison: Comparison;
}

export interface DefinitionVersion {
  version: string;
  /** Null if no call has named it. */
  firstUsedAt: string | null;
  definition: ToolDefinition;
  /** Of the tool's fault rate. Absent for the first version and for one that was never used. */
  comparison?: Comparison;
}

export interface ToolSchema {
  /** The latest version. Absent if no definition was recorded. */
  definition?: ToolDefinition;
  /** Why the schema cannot be checked, fully or in part. */
  note?: string;
  /** The whole input, at the path `""`. */
  root: FieldNode;
  /** Newest first. */
  versions: DefinitionVersion[];
}

export const replayRequest = z.object(
  {
    project: projectName,
    tools: z.array(z.unknown(), "must be an array").max(2_000, "must hold at most 2000 definitions"),
  },
  "the body must be an object with `project` and `tools`",
);

export const toolReplaySchema = z
  .object({
    tool: z.string(),
    working: count.describe("Recent inputs that worked and were replayed."),
    broken: count.describe("Those that this definition refuses, and the one that they ran with did not."),
    breaks: z.array(
      z.object({
        path: z.string(),
        summary: z.string(),
        inputs: count,
        call: z.string().describe("The id of one such call."),
      }),
    ),
    note: z.string().optional().describe("Why the schema cannot be checked, fully or in part."),
  })
  .meta({ id: "ToolReplay" });
export type ToolReplay = z.output<typeof toolReplaySchema>;

export const replayAnswer = z.object({ tools: z.array(toolReplaySchema) });
export type ReplayAnswer = z.output<typeof replayAnswer>;
