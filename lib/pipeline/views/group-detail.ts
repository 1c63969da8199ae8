import { group } from "d3-array";
import { countRecoveries, type Retry } from "../../analysis/recoveries";
import type { Scope } from "../../api/filters";
import type { GroupDetail } from "../../api/problems";
import { recordedOf, toEvent } from "../../store/call-row";
import type { Reader } from "../../store/db/database";
import { currentGroupId } from "../../store/derived/moved-groups";
import { violationsOf } from "../../core/classification";
import { correctedClass } from "../../store/queries/corrected-class";
import { callsById } from "../../store/queries/classified-calls";
import { toGroup } from "../../store/queries/list-groups";
import { oneProblem } from "../../store/queries/list-problems";
import { otherToolBetween } from "../../store/queries/other-tool-between";
import { problemSamples, type Sample } from "../../store/queries/problem-samples";
import { tally } from "../../store/queries/tally";

const SAMPLED = 50;
const SHOWN = 5;

/** One error group, with examples and what the model did about it. */
export async function groupDetail(
  db: Reader,
  filter: Scope,
  linked: string,
): Promise<GroupDetail | undefined> {
  const id = await currentGroupId(db, filter.project, linked);
  const found = await oneProblem(db, filter, "group", id);
  if (!found) return undefined;
  const { project } = filter;
  const errorGroup = toGroup(found.problem);
  const samples = await problemSamples(db, found.scope, id, { most: SAMPLED });
  const [ever] = await tally(
    db,
    { project, tool: errorGroup.tool },
    { by: [], metrics: ["calls", "failures"] },
  );
  const byConversation = [...group(samples, ({ conversation }) => conversation).values()];
  const shown = byConversation.length > 1 ? byConversation.flatMap((same) => same[0] ?? []) : samples;
  return {
    group: errorGroup,
    samples: shown.slice(0, SHOWN).map((row) => toEvent(row, row.class)),
    sampled: samples.length,
    recoveries: countRecoveries(await retriesOf(db, project, samples)),
    toolEverSucceeded: ever !== undefined && ever.calls > ever.failures,
    correction: await correctedClass(db, project, errorGroup),
    findings: [...group(samples.flatMap(violationsOf), ({ finding }) => finding)]
      .map(([finding, same]) => ({
        id: finding,
        cause: same[0]!.cause,
        path: same[0]!.path,
        failures: same.length,
      }))
      .sort((a, b) => b.failures - a.failures),
  };
}

async function retriesOf(db: Reader, project: string, samples: Sample[]): Promise<Retry[]> {
  // A failed command is part of no run, so its recovery is the next call, if that worked.
  const next = await callsById(
    db,
    project,
    samples.flatMap(({ retry, nextId }) => (retry ? [] : (nextId ?? []))),
  );
  const retries: Retry[] = [];
  for (const failed of samples) {
    const worked = failed.retry ?? next.find((call) => call.id === failed.nextId && call.class === null);
    retries.push(
      worked && {
        failed: recordedOf(failed),
        worked: recordedOf(worked),
        otherToolBetween: await otherToolBetween(db, project, failed, worked),
      },
    );
  }
  return retries;
}
