import type { CallEvent } from "@/lib/core/event";
import { canonicalJson } from "@/lib/core/json";
import { jsonLines } from "../ui/json-lines";

type Attempt = Pick<CallEvent, "input" | "altered">;

const linesOf = ({ input }: Attempt) =>
  new Set(input === undefined ? [] : jsonLines(input).map(({ pointer, text }) => `${pointer} ${text}`));

/** The call of the turn before that this one tries again: the one whose input is most alike, wherever it stood. */
export function closestAttempt<Call extends Attempt>(call: Attempt, earlier: Call[]): Call | undefined {
  const lines = linesOf(call);
  const likeness = (other: Attempt): number => {
    const others = [...linesOf(other)];
    const shared = others.filter((line) => lines.has(line)).length;
    return shared / (lines.size + others.length - shared || 1);
  };
  const scores = earlier.map(likeness);
  return earlier[scores.indexOf(Math.max(...scores))];
}

/** What to say of two inputs that were recorded alike, or undefined if they differ. */
export function describeRepeat(before: Attempt, after: Attempt): string | undefined {
  if (before.input === undefined || canonicalJson(before.input) !== canonicalJson(after.input))
    return undefined;
  return before.altered?.length || after.altered?.length
    ? "No change in what was recorded. A redacted or cut field may have changed."
    : "The same input again.";
}
