import { withPatterns, type Pattern } from "./pattern";
import type { StudiedFailure } from "./study";
import { LEAST_FAILURES } from "./weigh";

const identityOf = ({ scope, path, cause, trait }: Pattern): string =>
  JSON.stringify([scope, path, cause, trait.kind, "sentAs" in trait && trait.sentAs]);

const outcomeOf = (failure: StudiedFailure, patterns: readonly Pattern[]): string =>
  JSON.stringify(withPatterns(failure, failure.violations, patterns));

/** The earlier patterns whose failures have left the samples. Nothing speaks against them, so they stand. */
export function outlived(earlier: Pattern[], found: Pattern[], failures: StudiedFailure[]): Pattern[] {
  const foundAgain = new Set(found.map(identityOf));
  const sampled = (pattern: Pattern) =>
    failures.filter((failure) => outcomeOf(failure, [pattern]) !== outcomeOf(failure, [])).length;
  return earlier.filter(
    (pattern) => !foundAgain.has(identityOf(pattern)) && sampled(pattern) < LEAST_FAILURES,
  );
}

/** Whether stored failures must be judged again. Support and estimated limits move with each sample, and do not count. */
export function judgesDifferently(earlier: Pattern[], later: Pattern[], failures: StudiedFailure[]): boolean {
  const identities = (patterns: Pattern[]) => patterns.map(identityOf).sort().join();
  return (
    identities(earlier) !== identities(later) ||
    failures.some((failure) => outcomeOf(failure, earlier) !== outcomeOf(failure, later))
  );
}
