import sql from "sql-template-tag";
import type { Filter, Scope } from "../../api/filters";
import type { Finding } from "../../api/findings";
import { advise } from "../../schema/advice/advise";
import type { Instance } from "../../schema/advice/case";
import { recordedOf } from "../call-row";
import type { Reader } from "../db/database";
import { definitionsFor, type StoredDefinition } from "../definitions";
import { patternsIn } from "../derive/knowledge";
import { violationsOf } from "../derive/verdict";
import { fixedFindings } from "./fixed-findings";
import { listProblems, type CountedProblem } from "./list-problems";
import { meantTool } from "./meant-tool";
import { problemSamples, type Sample } from "./problem-samples";

const ADVICE_SAMPLE = { most: 12, perConversation: 3 };

export async function listFindings(
  db: Reader,
  filter: Filter,
): Promise<{ findings: Finding[]; next: string | null }> {
  const fixed = await fixedFindings(db, filter);
  const { problems, next } = await listProblems(db, filter, "finding", [...fixed.keys()]);
  const findings: Finding[] = [];
  for (const problem of problems) findings.push((await assembleFinding(db, filter, problem, fixed)).finding);
  return { findings, next };
}

/** A finding's counts with the advice that its latest failures give, and the definition that the advice is for. */
export async function assembleFinding(
  db: Reader,
  scope: Scope,
  { kind, class: _class, template, ...problem }: CountedProblem,
  fixed: Map<string, string>,
): Promise<{ finding: Finding; stored?: StoredDefinition }> {
  const { project } = scope;
  const { id, tool } = problem;
  const [cause, path] = [problem.cause ?? "undeclared_constraint", problem.path ?? ""];
  const samples = await problemSamples(db, scope, id, ADVICE_SAMPLE);
  const [latest] = samples;
  const stored =
    latest && cause !== "unknown_tool" ? (await definitionsFor(db, project, [latest]))(latest) : undefined;
  const [studied] = await db.query<{ patterns: string | null }>(
    sql`SELECT patterns FROM tools WHERE project = ${project} AND name = ${tool}`,
  );
  const advice = advise(
    {
      tool,
      cause,
      path,
      instances: samples.flatMap((sample) => instanceOf(sample, id) ?? []),
      definition: stored?.definition,
      checker: stored?.checker,
      meantTool: cause === "unknown_tool" ? await meantTool(db, project, tool, samples) : undefined,
    },
    studied ? patternsIn(studied) : [],
  );
  const version = stored?.version ?? null;
  return {
    finding: {
      ...problem,
      cause,
      path,
      ...advice,
      version,
      hasSchema: stored !== undefined,
      fixedAt: fixed.get(id) ?? null,
    },
    stored,
  };
}

export function instanceOf(sample: Sample, finding: string): Instance | undefined {
  const recorded = recordedOf(sample);
  const violation = violationsOf(sample).find((candidate) => candidate.finding === finding);
  return recorded && violation && { ...recorded, ...violation, retry: recordedOf(sample.retry) };
}
