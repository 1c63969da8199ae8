import { accuracy } from "./classes";
import { share, table } from "./report";
import { describeMiss, type Section } from "./section";

export const unflaggedSection: Section = ({ calls, showMisses }) => {
  const results = calls.filter(({ call, label }) => !call.isError && !label?.ambiguous);
  const hits = results.filter(({ call, label }) => call.class && label);
  return [
    "Unflagged failures",
    ...table([
      ["Recall", share(hits.length, results.filter(({ label }) => label).length)],
      ["Precision", share(hits.length, results.filter(({ call }) => call.class).length)],
      ["Class accuracy of those found", accuracy(hits)],
    ]),
    ...(showMisses ? results.filter(({ call, label }) => call.class !== label?.class).map(describeMiss) : []),
  ];
};
