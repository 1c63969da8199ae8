import type { LoopLabel } from "./corpus";
import type { LabelledCall } from "./match-labels";

export interface Evaluation {
  calls: LabelledCall[];
  loopLabels?: LoopLabel[];
  /** Whether to list each disagreement with the labels. */
  showMisses: boolean;
}

/** The lines of one part of the report, its heading first. */
export type Section = (evaluation: Evaluation) => string[];

export function describeMiss({ call, label }: LabelledCall): string {
  const verdicts = `labelled ${label?.class ?? "a success"}, found ${call.class ?? "a success"}`;
  const message = JSON.stringify(call.message?.slice(0, 160) ?? "");
  return `${call.set}/${call.file}:${call.line} ${call.tool}: ${verdicts}: ${message}`;
}
