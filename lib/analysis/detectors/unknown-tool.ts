// Reports a tool that the model calls and that does not exist. Its failures are matched by their class.
import { nearestName } from "../../schema/nearest";
import { advise } from "../advice/advise";
import { caseOf, commonest } from "../advice/case";
import type { Detector } from "../detector";
import type { Evidence } from "../evidence";

/** A tool that the model turned to next needs less likeness of name than any other. */
const FAINTLY_SIMILAR = 0.2;
const CALLS_AFTER = 3;

export const unknownTool: Detector = {
  name: "unknown-tool",
  detect(evidence) {
    const finding = evidence.findings.find(({ cause }) => cause === "unknown_tool");
    if (!finding) return [];
    const known = caseOf(evidence.tool, "unknown_tool", "", finding.failures);
    const advice = advise({
      ...known,
      definition: undefined,
      checker: undefined,
      meantTool: meantTool(evidence),
    });
    return [{ cause: "unknown_tool", path: "", ...advice }];
  },
};

/** The real tool that an invented name stands for: the one that then took the same input, or the nearest by name. */
function meantTool({ tool, conversations, otherTools }: Evidence): string | undefined {
  const turnedTo = conversations.flatMap(({ failure, after }) => {
    const next = after.slice(0, CALLS_AFTER).find((call) => !call.class);
    if (!next || next.tool === tool) return [];
    const input = JSON.stringify(failure.input) ?? "{}";
    return { name: next.tool, isSameInput: input !== "{}" && input === JSON.stringify(next.input) };
  });
  const names = turnedTo.map(({ name }) => name);
  return (
    commonest(turnedTo.filter(({ isSameInput }) => isSameInput).map(({ name }) => name)) ??
    nearestName(tool, names) ??
    nearestName(tool, otherTools) ??
    nearestName(tool, names, FAINTLY_SIMILAR)
  );
}
