import { group } from "d3-array";
import type { Scope } from "../../api/filters";
import type { FindingDetail, InputPair } from "../../api/findings";
import { cut } from "../../core/text";
import { sentIn, type Instance } from "../../schema/advice/case";
import { applyTo } from "../../schema/advice/patch";
import { createChecker } from "../../schema/checker";
import { leafOf } from "../../schema/fields";
import { replayChange } from "../../schema/replay";
import { recordedOf, toEvent, type CallRow } from "../call-row";
import type { Reader } from "../db/database";
import { versionsOfTool } from "../definitions";
import { violationsOf } from "../derive/verdict";
import { compareVersions } from "./compare-versions";
import { fixedFindings } from "./fixed-findings";
import { assembleFinding, instanceOf } from "./list-findings";
import { oneProblem } from "./list-problems";
import { problemSamples, type Sample } from "./problem-samples";
import { workingCalls } from "./working-calls";

const FAILING = 200;
const WORKING = 500;
const MAX_VALUES = 10;
const MAX_PAIRS = 3;

/** One finding with its evidence, and what its patch does to recorded inputs. */
export async function findingDetail(
  db: Reader,
  filter: Scope,
  id: string,
): Promise<FindingDetail | undefined> {
  const found = await oneProblem(db, filter, "finding", id);
  if (!found) return undefined;
  const { project } = filter;
  const fixed = await fixedFindings(db, { project, problem: id });
  const { finding, stored } = await assembleFinding(db, found.scope, found.problem, fixed);
  const samples = await problemSamples(db, found.scope, id, { most: FAILING });
  const instances = samples.flatMap((sample) => instanceOf(sample, id) ?? []);
  const working = await workingCalls(db, project, finding.tool, { most: WORKING });
  const versions = await versionsOfTool(db, project, finding.tool);

  const patched = stored && finding.patch.length > 0 ? applyTo(stored.definition, finding.patch) : undefined;
  const inputs = working.flatMap((call) => recordedOf(call) ?? []);
  return {
    finding,
    sampled: samples.length,
    values: finding.cause === "unknown_tool" ? [] : countValues(instances),
    pairs: pairsOf(samples, id, working[0]),
    definition: stored?.definition,
    patched,
    replay:
      stored &&
      patched &&
      replayChange(stored.checker, createChecker(patched.input_schema), instances, inputs),
    changes: await compareVersions(db, { project, tool: finding.tool, problem: id }, versions),
  };
}

function countValues(instances: Instance[]): FindingDetail["values"] {
  return [...group(instances, textOf)]
    .map(([text, same]) => ({ text, count: same.length }))
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_VALUES);
}

function textOf(instance: Instance): string {
  const { sentAs, pointer } = instance;
  const json = JSON.stringify(sentIn(instance));
  const isRenamed = sentAs !== undefined && leafOf(pointer) === sentAs;
  return json === undefined ? "(left out)" : cut(isRenamed ? `${sentAs}: ${json}` : json, 200);
}

/** From different conversations, and those that a retry put right first. */
function pairsOf(samples: Sample[], finding: string, other: CallRow | undefined): InputPair[] {
  const latest = [...group(samples, ({ conversation }) => conversation).values()].flatMap(
    (same) => same[0] ?? [],
  );
  return [...latest.filter(({ retry }) => retry), ...latest.filter(({ retry }) => !retry)]
    .slice(0, MAX_PAIRS)
    .map((sample) => {
      const worked = sample.retry ?? other;
      return {
        failed: toEvent(sample, sample.class),
        pointer: violationsOf(sample).find((violation) => violation.finding === finding)?.pointer ?? "",
        worked: worked && toEvent(worked, null),
        isRetry: sample.retry !== undefined,
      };
    });
}
