import { group } from "d3-array";
import sql from "sql-template-tag";
import type { Scope } from "../../api/filters";
import type { GroupDetail, Recovery } from "../../api/problems";
import type { FailureClass } from "../../core/classes";
import { fieldName } from "../../core/pointer";
import { code } from "../../schema/advice/case";
import { changesBetween } from "../../schema/fields";
import { recordedOf, toEvent } from "../call-row";
import type { Reader } from "../db/database";
import { currentGroupId } from "../derive/follow-groups";
import { violationsOf } from "../derive/verdict";
import { callsById, type JudgedRow } from "./judged-calls";
import { toGroup } from "./list-groups";
import { oneProblem } from "./list-problems";
import { problemSamples, type Sample } from "./problem-samples";
import { tally } from "./tally";

const SAMPLED = 50;
const SHOWN = 5;
const MAX_NAMED_FIELDS = 3;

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
  const [correction] = await db.query<{ class: FailureClass }>(
    sql`SELECT class FROM corrections WHERE project = ${project} AND tool = ${errorGroup.tool} AND group_id = ${id}`,
  );
  const byConversation = [...group(samples, ({ conversation }) => conversation).values()];
  const shown = byConversation.length > 1 ? byConversation.flatMap((same) => same[0] ?? []) : samples;
  return {
    group: errorGroup,
    samples: shown.slice(0, SHOWN).map((row) => toEvent(row, row.class)),
    sampled: samples.length,
    recoveries: await recoveriesOf(db, project, samples),
    toolEverSucceeded: ever !== undefined && ever.calls > ever.failures,
    correction: correction?.class,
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

async function recoveriesOf(db: Reader, project: string, samples: Sample[]): Promise<Recovery[]> {
  // A failed command is part of no run, so its recovery is the next call, if that worked.
  const next = await callsById(
    db,
    project,
    samples.flatMap(({ retry, nextId }) => (retry ? [] : (nextId ?? []))),
  );
  const steps: Omit<Recovery, "count">[] = [];
  for (const failure of samples) {
    const worked = failure.retry ?? next.find((call) => call.id === failure.nextId && call.class === null);
    steps.push(
      worked
        ? await stepBetween(db, project, failure, worked)
        : { kind: "none", summary: "Did not recover with this tool." },
    );
  }
  return [...group(steps, ({ summary }) => summary).values()]
    .map((same) => ({ ...same[0]!, count: same.length }))
    .sort((a, b) => b.count - a.count);
}

async function stepBetween(
  db: Reader,
  project: string,
  failed: JudgedRow,
  worked: JudgedRow,
): Promise<Omit<Recovery, "count">> {
  // The sums keep the planner from walking the index of all calls by time.
  const [other] = await db.query<{ tool: string }>(sql`
    SELECT tool FROM calls
    WHERE project = ${project} AND conversation = ${failed.conversation} AND tool <> ${failed.tool}
      AND (at + 0, seq) > (${failed.at}, ${failed.seq}) AND (at + 0, seq) < (${worked.at}, ${worked.seq})
      AND (turn IS NULL OR turn NOT IN (${failed.turn ?? ""}, ${worked.turn ?? ""}))
    ORDER BY at + 0, seq LIMIT 1`);
  if (other) return { kind: "other_tool_first", summary: `Called ${code(other.tool)} first.` };

  const [before, after] = [recordedOf(failed), recordedOf(worked)];
  if (!before || !after)
    return { kind: "changed_input", summary: "Called it again; the inputs were not recorded." };
  const fields = [
    ...new Set(changesBetween(before.input, after.input).map(({ path }) => fieldName(path))),
  ].sort();
  if (fields.length === 0) return { kind: "same_input", summary: "Sent the same input again." };
  const named = fields.length > MAX_NAMED_FIELDS ? "several fields" : fields.map(code).join(", ");
  return { kind: "changed_input", summary: `Changed ${named}.` };
}
