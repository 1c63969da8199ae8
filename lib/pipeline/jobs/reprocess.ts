import { uniqBy } from "es-toolkit";
import { isSameRow } from "../../store/call-row";
import { failuresAfter, loadCalls } from "../../store/calls";
import type { Transaction } from "../../store/db/database";
import { upsertRows } from "../../store/db/rows";
import { countFailures, decisionsOn, recordMove } from "../../store/derived/moved-groups";
import { policyOf } from "../../store/retention/policy";
import { setCorrection } from "../../store/triage";
import { withContexts } from "../classify";
import { derive } from "../derive";
import type { Step } from "./job";
import { requestAnalysis, requestReprocessing, type ReprocessCursor } from "./requests";

const STEP_FAILURES = 300;
const START: ReprocessCursor = { after: [-1, 0, ""], skipsUnchanged: false };

/** Classifies some of a tool's stored failures again, after its rules, definitions, corrections or matchers changed. */
export const reprocessStep: Step = async (
  { project, subject: tool, cursor, requestedAt },
  { db: { reports }, runTask },
) => {
  const { after, skipsUnchanged } = cursor === null ? START : (JSON.parse(cursor) as ReprocessCursor);
  const failures = await failuresAfter(reports, project, tool, after, STEP_FAILURES);
  const classified =
    failures.length === 0
      ? []
      : await runTask("classifyFailures", await withContexts(reports, project, failures));
  const changed = failures
    .map((call, index) => ({ call, classification: classified[index]! }))
    .filter(
      ({ call, classification: now }) =>
        !skipsUnchanged ||
        call.class !== now.class ||
        call.groupId !== now.groupId ||
        call.violations !== now.violations,
    );
  const last = failures[STEP_FAILURES - 1];

  return async (tx) => {
    // Since they were read, retention may have deleted calls, and later reports may have replaced them.
    const { callsFrom } = await policyOf(tx, project);
    const current = await loadCalls(
      tx,
      project,
      changed.map(({ call }) => call.id),
    );
    const reclassified = changed.filter(
      ({ call }) => call.at >= callsFrom && current.has(call.id) && isSameRow(current.get(call.id)!, call),
    );

    const moves = reclassified.map(({ call, classification }) => ({
      from: call.groupId!,
      to: classification.groupId!,
    }));
    for (const { from, to } of uniqBy(moves, (move) => move.from + move.to)) {
      if (from !== to && (await followGroup(tx, project, tool, from, to)))
        await requestReprocessing(tx, project, [tool], requestedAt);
    }
    const problems = reclassified.flatMap(({ classification }) => classification.problems);
    if (reclassified.length > 0) await derive(tx, project, { reclassified, problems }, callsFrom);

    if (last)
      return {
        cursor: JSON.stringify({
          after: [last.at, last.seq, last.id],
          skipsUnchanged,
        } satisfies ReprocessCursor),
      };
    await requestAnalysis(tx, project, [tool], requestedAt);
    return "done";
  };
};

/** Has what a user did to a group follow its failures into another. Tells whether a correction did, which must then be applied. */
async function followGroup(
  tx: Transaction,
  project: string,
  tool: string,
  from: string,
  to: string,
): Promise<boolean> {
  await recordMove(tx, project, from, to);
  const { triage, correction } = await decisionsOn(tx, project, tool, from);
  if (!triage && !correction) return false;
  // A few failures that join a larger group must not mute it.
  if ((await countFailures(tx, project, from)) <= (await countFailures(tx, project, to))) return false;

  const own = await decisionsOn(tx, project, tool, to);
  if (triage && !own.triage)
    await upsertRows(tx, "triage", project, [{ ...triage, problem: to }], { key: ["problem"] });
  if (!correction || own.correction) return false;
  await setCorrection(tx, project, tool, to, correction.class);
  return true;
}
