import { group } from "d3-array";
import { findRuns, isLoop } from "../../lib/core/runs";
import type { CorpusCall, LoopLabel } from "./corpus";
import { share, table } from "./report";
import type { Section } from "./section";

type Loop = Omit<LoopLabel, "loop">;

export const loopsSection: Section = ({ calls, loopLabels, showMisses }) => {
  if (!loopLabels) return ["Retry loops", "No loop labels."];
  const found = findLoops(calls.map(({ call }) => call));
  const labelled = loopLabels.filter((label) => label.loop);
  const extra = new Set(found);
  // Each loop that was found answers for one label at most.
  const missed = labelled.filter((label) => {
    const match = [...extra].find((loop) => isSameLoop(loop, label));
    return !match || !extra.delete(match);
  });
  const hits = labelled.length - missed.length;
  const describe = (what: string) => (loop: Loop) =>
    `${what}: ${loop.set} ${loop.tool} ${loop.toolUseIds.join(" ")}`;
  return [
    "Retry loops",
    ...table([
      ["Precision", share(hits, found.length)],
      ["Recall", share(hits, labelled.length)],
      ["F1", ((2 * hits) / (found.length + labelled.length || 1)).toFixed(3)],
    ]),
    ...(showMisses ? [...missed.map(describe("missed")), ...[...extra].map(describe("not labelled"))] : []),
  ];
};

function findLoops(calls: CorpusCall[]): Loop[] {
  const ordered = calls.toSorted(
    (a, b) => Date.parse(a.at) - Date.parse(b.at) || (a.seq ?? 0) - (b.seq ?? 0),
  );
  const series = group(ordered, ({ set, conversation, tool }) => JSON.stringify([set, conversation, tool]));
  return [...series.values()]
    .flatMap((group) => findRuns(group).filter(isLoop))
    .map((run) => run.turns.flat())
    .map((faults) => ({
      set: faults[0]?.set ?? "",
      tool: faults[0]?.tool ?? "",
      toolUseIds: faults.map((call) => call.toolUseId ?? call.id),
    }));
}

/** They share more than half of the calls of the shorter. */
function isSameLoop(a: Loop, b: Loop): boolean {
  const shared = a.toolUseIds.filter((id) => b.toolUseIds.includes(id)).length;
  return (
    a.set === b.set && a.tool === b.tool && 2 * shared > Math.min(a.toolUseIds.length, b.toolUseIds.length)
  );
}
