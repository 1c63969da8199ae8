import type { Finding } from "./findings";
import type { Group } from "./problems";

/** A tool's retry loops, added up. */
export interface LoopingTool {
  tool: string;
  loops: number;
  conversations: number;
  turns: number;
  tokens: number;
}

/** Something to fix. */
export type Priority = Finding | Group | LoopingTool;
