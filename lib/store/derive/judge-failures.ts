import type { CallRow } from "../call-row";
import type { Reader } from "../db/database";
import { mapInSlices } from "../in-slices";
import { judge, type Judged } from "./judge";
import { loadKnowledge, type Knowledge } from "./knowledge";

/** Each failure's judgement by its id, and the revisions of the tools that it was made by. */
export async function judgeFailures(
  db: Reader,
  project: string,
  failures: CallRow[],
): Promise<{ judged: Map<string, Judged>; revisions: Knowledge["revisions"] }> {
  const knowledge = await loadKnowledge(db, project, failures);
  const judged = await mapInSlices(failures, (call) => [call.id, judge(call, knowledge)] as const);
  return { judged: new Map(judged), revisions: knowledge.revisions };
}
