import { group } from "d3-array";
import { isGloballyUniqueId } from "../../lib/core/ids";
import type { CorpusCall, FailureLabel } from "./corpus";

export interface LabelledCall {
  call: CorpusCall;
  /** Absent for a success. */
  label?: FailureLabel;
}

function keyOf({ set, toolUseId = "", file, line, tool }: CorpusCall | FailureLabel): string {
  return JSON.stringify(
    isGloballyUniqueId(toolUseId) ? [set, toolUseId] : [set, toolUseId, file, line, tool],
  );
}

/**
 * Where one conversation reuses an id for one tool, a label does not say which call it means.
 * Such labels go, in order, to the calls that were found to fail, and then to the others.
 */
export function matchLabels(calls: CorpusCall[], labels: FailureLabel[]) {
  const waiting = group(labels, keyOf);
  const failuresFirst = calls.toSorted((a, b) => Number(!a.class) - Number(!b.class));
  const labelled = failuresFirst.map((call): LabelledCall => ({
    call,
    label: waiting.get(keyOf(call))?.shift(),
  }));
  return { labelled, unmatched: [...waiting.values()].flat() };
}
