import { group, sum } from "d3-array";
import sql from "sql-template-tag";
import type { Scope } from "../../api/filters";
import { LONGEST_COSTED_RUN, type RetryCost } from "../../api/loops";
import { within } from "../db/clauses";
import type { Reader } from "../db/database";
import type { RunRow } from "../derive/thread";

/** Of loops and of shorter runs each, so that rare long runs are not crowded out. */
const SAMPLE = 500;

/** What a tool's latest runs cost in tokens and time, by how many turns they failed for. */
export async function retryCosts(db: Reader, scope: Scope, tool: string): Promise<RetryCost[]> {
  const samples = await Promise.all(
    [false, true].map((isLoop) =>
      db.query<Pick<RunRow, "turns" | "tokens" | "atEstimated"> & { durationMs: number }>(sql`
        SELECT turns, tokens, at_estimated, ended_at - started_at AS duration_ms FROM runs
        WHERE project = ${scope.project} AND tool = ${tool} AND is_loop = ${isLoop} AND ${within("started_at", scope)}
        ORDER BY started_at DESC LIMIT ${SAMPLE}`),
    ),
  );
  return [...group(samples.flat(), ({ turns }) => Math.min(turns, LONGEST_COSTED_RUN))]
    .map(([turns, runs]) => ({
      turns,
      runs: runs.length,
      tokens: mean(runs.flatMap(({ tokens }) => tokens ?? [])),
      durationMs: mean(runs.filter((run) => !run.atEstimated).map(({ durationMs }) => durationMs)),
    }))
    .sort((a, b) => a.turns - b.turns);
}

function mean(values: number[]): number | null {
  return values.length > 0 ? Math.round(sum(values, Number) / values.length) : null;
}
