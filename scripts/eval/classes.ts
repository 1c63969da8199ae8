import { group } from "d3-array";
import { FAILURE_CLASSES } from "../../lib/core/classes";
import type { LabelledCall } from "./match-labels";
import { share, table } from "./report";
import { describeMiss, type Section } from "./section";

const isRight = ({ call, label }: LabelledCall) => call.class === label?.class;

export function accuracy(calls: LabelledCall[]): string {
  return share(calls.filter(isRight).length, calls.length);
}

export const classesSection: Section = ({ calls, showMisses }) => {
  const flagged = calls.filter(({ label }) => label?.flagged && !label.ambiguous);
  const bySet = [...group(flagged, ({ call }) => call.set)].map(([set, group]) => [set, accuracy(group)]);
  return [
    "Classes of flagged failures",
    ...table([
      ["Accuracy", accuracy(flagged)],
      ["Without command_failed", accuracy(flagged.filter(({ label }) => label?.class !== "command_failed"))],
      ...bySet,
    ]),
    "",
    ...confusionTable(flagged),
    ...(showMisses ? flagged.filter((item) => !isRight(item)).map(describeMiss) : []),
  ];
};

function confusionTable(calls: LabelledCall[]): string[] {
  const classes = FAILURE_CLASSES.filter((name) =>
    calls.some(({ call, label }) => call.class === name || label?.class === name),
  );
  const cells = group(calls, ({ call, label }) => `${label?.class} ${call.class}`);
  return table([
    ["labelled \\ found", ...classes.map((_, index) => String(index + 1))],
    ...classes.map((labelled, index) => [
      `${String(index + 1).padStart(2)} ${labelled}`,
      ...classes.map((found) => String(cells.get(`${labelled} ${found}`)?.length ?? ".")),
    ]),
  ]);
}
