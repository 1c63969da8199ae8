import type { Proportion } from "../../core/statistics";
import type { Reader } from "../db/database";
import { total } from "../db/rows";
import { eb, oneIf } from "./filter";

const SAMPLE = 100;

/** Of an error group's latest failures, those that also belong to a finding. */
export function explainedShare(db: Reader, project: string, group: string): Promise<Proportion> {
  const findings = eb
    .selectFrom("problemCalls as other")
    .select("other.problem")
    .whereRef("other.project", "=", "pc.project")
    .whereRef("other.id", "=", "pc.id")
    .whereRef("other.problem", "<>", "pc.problem");
  const latest = db
    .selectFrom("problemCalls as pc")
    .select(oneIf(eb.exists(findings)).as("explained"))
    .where(eb.and({ "pc.project": project, "pc.problem": group }))
    .orderBy("pc.at", "desc")
    .limit(SAMPLE);
  return db
    .selectFrom(latest.as("latest"))
    .select(({ fn, ref }) => [fn.countAll<number>().as("trials"), total(ref("explained")).as("hits")])
    .executeTakeFirstOrThrow();
}
