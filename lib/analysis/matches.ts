import type { Match, Matchers } from "./detector";
import { DETECTORS } from "./detectors";
import type { Failure } from "./evidence";
import { findViolations } from "./violations";

/** The findings that a failure belongs to: the validator's, and then what each matcher makes of those. */
export function matchesOf(failure: Failure, matchers: Matchers): Match[] {
  let matches: Match[] = findViolations(failure);
  for (const { name, match } of DETECTORS)
    for (const matcher of matchers[name] ?? []) matches = match?.(failure, matcher, matches) ?? matches;
  return matches;
}
