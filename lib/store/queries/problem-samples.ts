import type { Scope } from "../../api/filters";
import type { Reader } from "../db/database";
import { keysOf } from "../db/rows";
import { failureMatches } from "./filter";
import { callsById, type ClassifiedRow } from "./classified-calls";

/** A failure, and the call that ended its run by working. */
export type Sample = ClassifiedRow & { retry?: ClassifiedRow };

export interface SampleSize {
  most: number;
  /** So that one stuck conversation does not fill the sample. */
  perConversation?: number;
}

const SCANNED = 300;

/** The latest failures of one group or finding, newest first. */
export async function problemSamples(
  db: Reader,
  scope: Scope,
  problem: string,
  size: SampleSize,
): Promise<Sample[]> {
  return loadSamples(db, scope.project, await sampleIds(db, scope, problem, size));
}

export async function sampleIds(
  db: Reader,
  scope: Scope,
  problem: string,
  { most, perConversation = most }: SampleSize,
): Promise<string[]> {
  const latest = await db
    .selectFrom("problemCalls as pc")
    .select(["pc.id", "pc.conversation"])
    .where("pc.problem", "=", problem)
    .where(failureMatches(scope))
    .orderBy("pc.at", "desc")
    .orderBy("pc.seq", "desc")
    .orderBy("pc.id", "desc")
    .limit(perConversation < most ? SCANNED : most)
    .execute();
  const taken = new Map<string, number>();
  const spread = latest.filter(({ conversation }) => {
    const count = taken.get(conversation) ?? 0;
    taken.set(conversation, count + 1);
    return count < perConversation;
  });
  return spread.slice(0, most).map(({ id }) => id);
}

export async function loadSamples(db: Reader, project: string, ids: string[]): Promise<Sample[]> {
  const failures = await callsById(db, project, ids);
  const keys = keysOf(
    db,
    failures.flatMap(({ runId }) => runId ?? []),
  );
  if (!keys) return failures;
  const runs = await db
    .selectFrom(keys.as("k"))
    .crossJoin("runs as r")
    .select(["r.id", "r.recoveryId"])
    .where("r.project", "=", project)
    .whereRef("r.id", "=", "k.id")
    .execute();
  const retries = await callsById(
    db,
    project,
    runs.flatMap(({ recoveryId }) => recoveryId ?? []),
  );
  const byId = new Map(retries.map((call) => [call.id, call]));
  const byRun = new Map(runs.map(({ id, recoveryId }) => [id, byId.get(recoveryId ?? "")]));
  return failures.map((failure) => ({ ...failure, retry: byRun.get(failure.runId ?? "") }));
}
