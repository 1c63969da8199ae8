import sql from "sql-template-tag";
import { FAILURE_CLASSES } from "../../core/classes";
import type { Recorded } from "../../schema/fields";
import { familyOf } from "../../schema/study/pattern";
import type { Samples, StudiedFailure } from "../../schema/study/study";
import { inCallOrder, recordedOf, type CallRow } from "../call-row";
import { oneOf } from "../db/clauses";
import type { Reader } from "../db/database";
import { definitionsFor } from "../definitions";
import { problemSamples, type Sample } from "../queries/problem-samples";
import { workingCalls } from "../queries/working-calls";
import { violationsIn } from "./judge";

const MAX_GROUPS = 30;
const OF_A_GROUP = { most: 40, perConversation: 6 };
const WORKING_EACH_SIDE = 100;
const STUDIED_CLASSES = FAILURE_CLASSES.filter(familyOf);

export interface ToolSamples extends Samples {
  /** Whether the tool has failures that the samples leave out. */
  isPartial: boolean;
}

/** Bounded samples of one tool: the latest failures of its largest error groups, and what worked around them. */
export async function studySamples(db: Reader, project: string, tool: string): Promise<ToolSamples> {
  const ofGroup = sql`pc.project = ${project} AND pc.problem = p.id`;
  const groups = await db.query<{ id: string; size: number }>(sql`
    SELECT g.id, g.size FROM (
      SELECT p.id,
        (SELECT count(*) FROM (SELECT 1 FROM problem_calls pc WHERE ${ofGroup} LIMIT ${OF_A_GROUP.most + 1}) few) AS size,
        (SELECT max(pc.at) FROM problem_calls pc WHERE ${ofGroup}) AS last_at
      FROM problems p WHERE p.project = ${project} AND p.tool = ${tool} AND ${oneOf("p.class", STUDIED_CLASSES)}
    ) g WHERE g.size > 0 ORDER BY g.size DESC, g.last_at DESC, g.id LIMIT ${MAX_GROUPS + 1}`);

  const rows: Sample[] = [];
  for (const { id } of groups.slice(0, MAX_GROUPS))
    rows.push(...(await problemSamples(db, { project }, id, OF_A_GROUP)));
  rows.sort((a, b) => inCallOrder(b, a));
  const definitionFor = await definitionsFor(db, project, rows);

  // One object for each call, so that a retry that is also among the working calls counts once.
  const inputs = new Map<string, Recorded | undefined>();
  const inputOf = (call: CallRow) =>
    inputs.get(call.id) ?? inputs.set(call.id, recordedOf(call)).get(call.id);

  const failures: StudiedFailure[] = [];
  for (const row of rows) {
    const recorded = recordedOf(row);
    if (!recorded || !row.class || !row.groupId) continue;
    const checker = definitionFor(row)?.checker;
    const message = row.message ?? "";
    failures.push({
      ...recorded,
      id: row.id,
      group: row.groupId,
      class: row.class,
      conversation: row.conversation,
      message,
      retry: row.retry && inputOf(row.retry),
      violations: violationsIn({ ...recorded, message }, row.class, checker),
      schema: checker?.schema,
    });
  }

  return {
    failures,
    isPartial: groups.length > MAX_GROUPS || groups.some(({ size }) => size > OF_A_GROUP.most),
    async workingNear(failure) {
      const row = rows.find(({ id }) => id === failure.id);
      if (!row) return [];
      const near = [
        ...(await workingCalls(db, project, tool, { most: WORKING_EACH_SIDE, to: row.at })),
        ...(await workingCalls(db, project, tool, {
          most: WORKING_EACH_SIDE,
          from: row.at,
          oldestFirst: true,
        })),
      ];
      const isComparable = ({ toolVersion }: CallRow) =>
        !toolVersion || !row.toolVersion || toolVersion === row.toolVersion;
      return near.filter(isComparable).flatMap((call) => inputOf(call) ?? []);
    },
  };
}
