import { sum } from "d3-array";
import { changeInterval, rateOf, type Interval, type Proportion } from "../core/statistics";

/** An error rate before and after a change of definition. */
export interface Comparison {
  before: Proportion;
  after: Proportion;
  change: Interval;
  verdict: "fixed" | "worse" | "unchanged" | "too_early";
}

/** With fewer calls, one conversation could decide the verdict. */
const LEAST_CALLS = 10;
const NEGLIGIBLE = 0.05;
/** A change that only made a mistake rarer leaves it to be fixed. */
const MOST_THAT_REMAINS = 0.2;

export function compareRates(before: Proportion, after: Proportion): Comparison {
  const change = changeInterval(before, after);
  let verdict: Comparison["verdict"] = "too_early";
  if (Math.min(before.trials, after.trials) >= LEAST_CALLS) {
    if (change.high < 0) verdict = "fixed";
    else if (change.low > 0) verdict = "worse";
    else if (change.low > -NEGLIGIBLE && change.high < NEGLIGIBLE) verdict = "unchanged";
  }
  return { before, after, change, verdict };
}

/** The change that put an end to a finding, if it has stayed away since. `changes` are newest first. */
export function lastingFix<Change extends { comparison: Comparison }>(changes: Change[]): Change | undefined {
  const index = changes.findIndex(({ comparison }) => ["fixed", "worse"].includes(comparison.verdict));
  const change = changes[index];
  if (change?.comparison.verdict !== "fixed") return undefined;
  const later = changes.slice(0, index + 1).map(({ comparison }) => comparison.after);
  const since = { hits: sum(later, ({ hits }) => hits), trials: sum(later, ({ trials }) => trials) };
  return rateOf(since) <= rateOf(change.comparison.before) * MOST_THAT_REMAINS ? change : undefined;
}
