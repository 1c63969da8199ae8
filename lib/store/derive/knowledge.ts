import sql from "sql-template-tag";
import type { FailureClass } from "../../core/classes";
import type { Checker } from "../../schema/checker";
import type { Pattern } from "../../schema/study/pattern";
import type { CallRow } from "../call-row";
import { oneOf } from "../db/clauses";
import type { Reader } from "../db/database";
import { definitionsFor } from "../definitions";

/** What the store knows that bears on judging some failures. */
export interface Knowledge {
  /** Each tool's revision when this was read. If it has moved on by the commit, the judgements may be stale. */
  revisions: Map<string, number>;
  /** A user's class for an error group, by the group's id. */
  corrections: Map<string, FailureClass>;
  /** The causes that the last study of each tool found. */
  patterns: Map<string, Pattern[]>;
  checkerFor(call: CallRow): Checker | undefined;
}

export async function loadKnowledge(db: Reader, project: string, failures: CallRow[]): Promise<Knowledge> {
  const tools = [...new Set(failures.map((call) => call.tool))];
  const revisions = await db.query<{ name: string; revision: number; patterns: string | null }>(
    sql`SELECT name, revision, patterns FROM tools WHERE project = ${project} AND ${oneOf("name", tools)}`,
  );
  const corrections = await db.query<{ groupId: string; class: FailureClass }>(
    sql`SELECT group_id, class FROM corrections WHERE project = ${project} AND ${oneOf("tool", tools)}`,
  );
  const definitionFor = await definitionsFor(db, project, failures);

  return {
    revisions: new Map(revisions.map(({ name, revision }) => [name, revision])),
    corrections: new Map(corrections.map((row) => [row.groupId, row.class])),
    patterns: new Map(revisions.map((row) => [row.name, patternsIn(row)])),
    checkerFor: (call) => (call.input === null ? undefined : definitionFor(call)?.checker),
  };
}

export function patternsIn({ patterns }: { patterns: string | null }): Pattern[] {
  return patterns === null ? [] : (JSON.parse(patterns) as Pattern[]);
}
