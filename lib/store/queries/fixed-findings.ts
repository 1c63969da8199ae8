import { group, sum } from "d3-array";
import sql from "sql-template-tag";
import type { Scope } from "../../api/filters";
import type { ComparedChange } from "../../api/schemas";
import { rateOf } from "../../core/statistics";
import { bareToolName } from "../../core/tool-name";
import { all, equals } from "../db/clauses";
import type { Reader } from "../db/database";
import { knownVersions, versionsOf } from "../versions";
import { loadChanges } from "./compare-versions";

/** A change that only made a mistake rarer leaves it to be fixed. */
const MOST_THAT_REMAINS = 0.2;

/** The findings that a later definition has put an end to, each with the time at which that came into use. */
export async function fixedFindings(
  db: Reader,
  { project, tool, problem }: Pick<Scope, "project" | "tool" | "problem">,
): Promise<Map<string, string>> {
  const findings = await db.query<{ id: string; tool: string }>(sql`
    SELECT id, tool FROM problems
    WHERE ${all(sql`project = ${project} AND kind = 'finding'`, equals("tool", tool), equals("id", problem))}`);
  const byTool = group(findings, (finding) => finding.tool);
  const known = await knownVersions(
    db,
    project,
    [...byTool.keys()].flatMap((name) => [name, bareToolName(name)]),
  );
  const fixed = new Map<string, string>();
  for (const [name, ofTool] of byTool) {
    const ids = ofTool.map(({ id }) => id);
    const changesOf = await loadChanges(db, { project, tool: name }, versionsOf(name, known), ids);
    for (const id of ids) {
      const fix = lastingFix(changesOf(id));
      if (fix) fixed.set(id, fix.at);
    }
  }
  return fixed;
}

/** `changes` are newest first. */
function lastingFix(changes: ComparedChange[]): ComparedChange | undefined {
  const index = changes.findIndex(({ comparison }) => ["fixed", "worse"].includes(comparison.verdict));
  const change = changes[index];
  if (change?.comparison.verdict !== "fixed") return undefined;
  const later = changes.slice(0, index + 1).map(({ comparison }) => comparison.after);
  const since = { hits: sum(later, ({ hits }) => hits), trials: sum(later, ({ trials }) => trials) };
  return rateOf(since) <= rateOf(change.comparison.before) * MOST_THAT_REMAINS ? change : undefined;
}
