import type { CallRow } from "../call-row";
import type { Reader } from "../db/database";
import { mapInSlices } from "../in-slices";
import { judge, type Judged } from "./judge";
import { loadKnowledge, type Knowledge } from "./knowledge";

export interface Judgements {
  /** By row, since two reports of one call share an id. */
  judged: Map<object, Judged>;
  /** The revisions of the tools that they were made by. */
  revisions: Knowledge["revisions"];
}

export async function judgeFailures(db: Reader, project: string, failures: CallRow[]): Promise<Judgements> {
  if (failures.length === 0) return { judged: new Map(), revisions: new Map() };
  const knowledge = await loadKnowledge(db, project, failures);
  const judged = await mapInSlices(failures, (call) => [call, judge(call, knowledge)] as const);
  return { judged: new Map(judged), revisions: knowledge.revisions };
}
