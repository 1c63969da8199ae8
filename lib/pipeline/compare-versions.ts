import { compareRates } from "../analysis/version-verdict";
import { failureShare } from "../api/charts";
import type { Scope } from "../api/filters";
import type { ComparedChange } from "../api/schemas";
import type { Proportion } from "../core/statistics";
import { END_OF_TIME, formatTime } from "../core/time";
import type { Reader } from "../store/db/database";
import { policyOf } from "../store/retention/policy";
import type { VersionRef } from "../store/versions";
import { problemSeries } from "../store/queries/problem-series";
import { tally } from "../store/queries/tally";

export const MAX_VERSIONS = 20;

/**
 * The error rate around each change of a definition, newest first. A version's calls are those from its
 * first use to the next version's. The rate is of the scope's `problem` if it has one, else of all faults.
 */
export async function compareVersions(
  db: Reader,
  { project, tool, problem }: Pick<Scope, "project" | "problem"> & { tool: string },
  versions: VersionRef[],
): Promise<ComparedChange[]> {
  const changesOf = await loadChanges(
    db,
    { project, tool },
    versions,
    problem === undefined ? [] : [problem],
  );
  return changesOf(problem);
}

/** Counts once, and gives the means to compare for any of `problems`, or with none for all faults. */
export async function loadChanges(
  db: Reader,
  { project, tool }: { project: string; tool: string },
  versions: VersionRef[],
  problems: string[],
): Promise<(problem?: string) => ComparedChange[]> {
  const used = versions
    .flatMap(({ version, firstAt }) => (firstAt === null ? [] : { version, from: firstAt }))
    .slice(-MAX_VERSIONS - 1);
  if (used.length < 2) return () => [];
  // Calls are counted behind the retention horizon, and a problem's failures are not.
  const earliest = problems.length > 0 ? (await policyOf(db, project)).callsFrom : 0;
  const spans = used.map(({ from }, index) => ({
    from: Math.max(from, earliest),
    to: used[index + 1]?.from ?? END_OF_TIME + 1,
  }));
  const counts = await tally(
    db,
    { project, tool },
    { by: ["span"], metrics: ["calls", "blocked", "faults"], spans },
  );
  const series = problems.length > 0 ? await problemSeries(db, project, problems, spans) : {};
  return (problem) => {
    const rateIn = (index: number): Proportion => {
      const inSpan = counts.find(({ span }) => span === index) ?? { calls: 0, blocked: 0, faults: 0 };
      const { hits, trials } = failureShare(inSpan, "faults");
      return { hits: series[problem ?? ""]?.[index] ?? hits, trials };
    };
    return used
      .slice(1)
      .map(({ version, from }, index) => ({
        tool,
        version,
        at: formatTime(from),
        comparison: compareRates(rateIn(index), rateIn(index + 1)),
      }))
      .reverse();
  };
}
