// How the rest of the pipeline asks for jobs. Each is called in the transaction that makes the job necessary.
import { SECOND } from "../../core/durations";
import type { JobKind } from "../../store/column-types";
import type { Transaction } from "../../store/db/database";
import { toolsWithProblems } from "../../store/derived/problems";
import { loadTools } from "../../store/derived/tools";
import { requestJobs, WHOLE_PROJECT } from "../../store/jobs";
import { raiseRevision } from "../../store/projects";

/** As `since`: all time, under new rules, so that runs are worked out again even around failures that stay as they were. */
export const NEW_RULES = -1;

const LONGEST_ANALYSIS_DELAY = 30 * SECOND;

export function requestProjectJob(
  tx: Transaction,
  project: string,
  kind: JobKind,
  now: number,
): Promise<void> {
  return requestJobs(tx, project, [{ kind, subject: WHOLE_PROJECT, requestedAt: now }]);
}

/** Has the tools' failures classified again, from the time `since`. The new revision has batches under way classified again too. */
export async function requestReprocessing(
  tx: Transaction,
  project: string,
  tools: string[],
  now: number,
  since = 0,
): Promise<void> {
  await raiseRevision(tx, project);
  await requestJobs(
    tx,
    project,
    [...new Set(tools)].map((subject) => ({ kind: "reprocess", subject, since, requestedAt: now })),
  );
}

export function requestAnalysis(
  tx: Transaction,
  project: string,
  tools: string[],
  now: number,
): Promise<void> {
  return requestJobs(
    tx,
    project,
    [...new Set(tools)].map((subject) => ({ kind: "analyse", subject, requestedAt: now })),
  );
}

/** For the tools that were called, and those that failed earlier in the same conversations. */
export async function requestAnalysisOfNewCalls(
  tx: Transaction,
  project: string,
  called: string[],
  conversations: string[],
  now: number,
): Promise<void> {
  const names = await toolsWithProblems(tx, project, [...new Set(called)], conversations);
  if (names.length === 0) return;
  // A few more calls seldom change a busy tool's findings, so its analysis is put off by a millisecond for each that it has.
  const requests = (await loadTools(tx, project, names)).map(({ name, calls }) => {
    return {
      kind: "analyse" as const,
      subject: name,
      requestedAt: now,
      dueAt: now + Math.min(calls, LONGEST_ANALYSIS_DELAY),
    };
  });
  await requestJobs(tx, project, requests);
}
