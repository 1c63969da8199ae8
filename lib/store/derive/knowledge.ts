import QuickLRU from "quick-lru";
import sql from "sql-template-tag";
import type { FailureClass } from "../../core/classes";
import type { ToolDefinition } from "../../core/event";
import { bareToolName } from "../../core/tool-name";
import { createChecker, type Checker } from "../../schema/checker";
import type { CallRow } from "../call-row";
import { oneOf } from "../db/clauses";
import type { Reader } from "../db/database";
import { knownVersions, versionFor, type VersionRef } from "../versions";

/** What the store knows that bears on judging some failures. */
export interface Knowledge {
  /** Each tool's revision when this was read. If it has moved on by the commit, the judgements may be stale. */
  revisions: Map<string, number>;
  /** A user's class for an error group, by the group's id. */
  corrections: Map<string, FailureClass>;
  checkerFor(call: CallRow): Checker | undefined;
}

/** By the definition's text, since compiling a schema takes milliseconds. */
const checkers = new QuickLRU<string, Checker>({ maxSize: 500 });

export function checkerOf(definition: string): Checker {
  let checker = checkers.get(definition);
  if (!checker) {
    checker = createChecker((JSON.parse(definition) as ToolDefinition).input_schema);
    checkers.set(definition, checker);
  }
  return checker;
}

export async function loadKnowledge(db: Reader, project: string, failures: CallRow[]): Promise<Knowledge> {
  const tools = [...new Set(failures.map((call) => call.tool))];
  const revisions = await db.query<{ name: string; revision: number }>(
    sql`SELECT name, revision FROM tools WHERE project = ${project} AND ${oneOf("name", tools)}`,
  );
  const corrections = await db.query<{ groupId: string; class: FailureClass }>(
    sql`SELECT group_id, class FROM corrections WHERE project = ${project} AND ${oneOf("tool", tools)}`,
  );
  const versions = await knownVersions(db, project, [...new Set([...tools, ...tools.map(bareToolName)])]);

  const loaded = new Map<VersionRef, Checker>();
  for (const call of failures) {
    const version = call.input === null ? undefined : versionFor(call, versions);
    if (!version || loaded.has(version)) continue;
    const [row] = await db.query<{ definition: string }>(sql`
      SELECT definition FROM tool_versions
      WHERE project = ${project} AND tool = ${version.tool} AND version = ${version.version}`);
    if (row) loaded.set(version, checkerOf(row.definition));
  }

  return {
    revisions: new Map(revisions.map(({ name, revision }) => [name, revision])),
    corrections: new Map(corrections.map((row) => [row.groupId, row.class])),
    checkerFor(call) {
      const version = versionFor(call, versions);
      return version && loaded.get(version);
    },
  };
}
