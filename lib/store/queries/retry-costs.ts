import { group, sum } from "d3-array";
import type { Scope } from "../../api/filters";
import { LONGEST_COSTED_RUN, type RetryCost } from "../../api/loops";
import type { Reader } from "../db/database";
import { matchingRuns } from "./matching-runs";

/** Of loops and of shorter runs each, so that rare long runs are not crowded out. */
const SAMPLE = 500;

/** What a tool's latest runs cost in tokens and time, by how many turns they failed for. */
export async function retryCosts(db: Reader, scope: Scope, tool: string): Promise<RetryCost[]> {
  const samples = await Promise.all(
    [false, true].map((isLoop) =>
      matchingRuns(db, { ...scope, tool }, isLoop)
        .select(["turns", "tokens", "atEstimated", "startedAt", "endedAt"])
        .orderBy("startedAt", "desc")
        .limit(SAMPLE)
        .execute(),
    ),
  );
  return [...group(samples.flat(), ({ turns }) => Math.min(turns, LONGEST_COSTED_RUN))]
    .map(([turns, runs]) => ({
      turns,
      runs: runs.length,
      tokens: mean(runs.flatMap(({ tokens }) => tokens ?? [])),
      durationMs: mean(runs.filter((run) => !run.atEstimated).map((run) => run.endedAt - run.startedAt)),
    }))
    .sort((a, b) => a.turns - b.turns);
}

function mean(values: number[]): number | null {
  return values.length > 0 ? Math.round(sum(values, Number) / values.length) : null;
}
