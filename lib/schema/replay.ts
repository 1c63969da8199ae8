import { group } from "d3-array";
import { fieldName } from "../core/pointer";
import type { Checker } from "./checker";
import type { Recorded } from "./fields";
import type { Violation } from "./violation";

const violationsOf = (checker: Checker | undefined, { input, altered }: Recorded): Violation[] =>
  checker?.check(input, altered) ?? [];

/** What a changed schema does to recorded inputs. */
export function replayChange(before: Checker, after: Checker, failing: Recorded[], working: Recorded[]) {
  const moved = (inputs: Recorded[], from: Checker, to: Checker) =>
    inputs.filter((input) => violationsOf(to, input).length > 0 && violationsOf(from, input).length === 0)
      .length;
  return {
    failing: failing.length,
    nowAccepted: moved(failing, after, before),
    nowRefused: moved(failing, before, after),
    working: working.length,
    broken: moved(working, before, after),
  };
}

export interface WorkingInput extends Recorded {
  id: string;
  /** The schema that it ran with, if that was recorded. */
  ranWith?: Checker;
}

const MAX_BREAKS = 20;

/** The inputs that worked but that this schema refuses. Those that their own schema also refused are left out. */
export function findBreaks(checker: Checker, working: WorkingInput[]) {
  const keyOf = ({ cause, path }: Violation) => `${cause} ${path}`;
  const found = working.flatMap((input) => {
    const now = violationsOf(checker, input);
    const known = new Set(now.length > 0 ? violationsOf(input.ranWith, input).map(keyOf) : []);
    return now
      .filter((violation) => !known.has(keyOf(violation)))
      .map((violation) => ({ id: input.id, violation }));
  });
  const breaks = [...group(found, ({ violation }) => keyOf(violation)).values()].map((same) => {
    const { id, violation } = same[0]!;
    return { path: violation.path, summary: summaryOf(violation), inputs: same.length, call: id };
  });
  return {
    broken: new Set(found.map(({ id }) => id)).size,
    breaks: breaks.sort((a, b) => b.inputs - a.inputs).slice(0, MAX_BREAKS),
  };
}

function summaryOf({ cause, path, sentAs, allowed }: Violation): string {
  const field = fieldName(path);
  if (cause === "missing_required") return `${field} is required, and was left out`;
  if (cause === "unexpected_property") return `${field} is not allowed`;
  return cause === "misnamed_property" ? `${field} was sent as ${sentAs}` : `${field} must be ${allowed}`;
}
