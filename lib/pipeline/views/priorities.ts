import { isExplained, rankPriorities } from "../../analysis/priorities";
import type { Filter } from "../../api/filters";
import type { Priority } from "../../api/priorities";
import type { Reader } from "../../store/db/database";
import { explainedShare } from "../../store/queries/explained-share";
import { fixedFindingIds, withAdvice } from "../../store/queries/list-findings";
import { listGroups } from "../../store/queries/list-groups";
import { listProblems, type CountedProblem } from "../../store/queries/list-problems";
import { loopingTools } from "../../store/queries/looping-tools";

/** Findings, looping tools and error groups, by the conversations that they affect. */
export async function priorities(db: Reader, filter: Filter): Promise<Priority[]> {
  const unresolved = { ...filter, state: "unresolved" } as const;
  const [findings, looping, { groups }] = await Promise.all([
    (filter.blame ?? "input") === "input" ? unfixedFindings(db, unresolved) : [],
    loopingTools(db, filter),
    listGroups(db, { ...unresolved, limit: 8 * filter.limit }),
  ]);
  const ranked = rankPriorities(findings, looping, groups);

  async function shown(candidate: (typeof ranked)[number]): Promise<Priority[]> {
    if ("loops" in candidate) return [candidate];
    if ("kind" in candidate) return withAdvice(db, filter.project, [candidate]);
    return isExplained(await explainedShare(db, filter.project, candidate.id)) ? [] : [candidate];
  }
  // Each takes further queries, so only those that lead are looked at.
  const leading: Priority[] = [];
  while (leading.length < filter.limit && ranked.length > 0) {
    const next = ranked.splice(0, filter.limit - leading.length);
    leading.push(...(await Promise.all(next.map(shown))).flat());
  }
  return leading;
}

async function unfixedFindings(db: Reader, filter: Filter): Promise<CountedProblem[]> {
  const fixed = await fixedFindingIds(db, filter.project);
  const { problems } = await listProblems(db, filter, "finding", fixed);
  return problems.filter(({ id }) => !fixed.includes(id));
}
