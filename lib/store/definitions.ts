import QuickLRU from "quick-lru";
import sql from "sql-template-tag";
import type { ToolDefinition } from "../core/event";
import { bareToolName } from "../core/tool-name";
import { createChecker, type Checker } from "../schema/checker";
import type { CallRow } from "./call-row";
import type { Reader } from "./db/database";
import { knownVersions, versionFor, versionsOf, type VersionRef } from "./versions";

/** One version of a tool's definition. It is shared between requests, and must not be changed. */
export interface StoredDefinition extends VersionRef {
  definition: ToolDefinition;
  readonly checker: Checker;
}

type Call = Pick<CallRow, "tool" | "toolVersion" | "at">;

/** By the definition's text, since compiling a schema takes milliseconds. */
const checkers = new QuickLRU<string, Checker>({ maxSize: 500 });

export async function loadDefinition(
  db: Reader,
  project: string,
  ref: VersionRef,
): Promise<StoredDefinition> {
  const [row] = await db.query<{ definition: string }>(sql`
    SELECT definition FROM tool_versions
    WHERE project = ${project} AND tool = ${ref.tool} AND version = ${ref.version}`);
  if (!row) throw new Error(`Version ${ref.version} of ${ref.tool} is no longer stored.`);
  const definition = JSON.parse(row.definition) as ToolDefinition;
  return {
    ...ref,
    definition,
    get checker() {
      let checker = checkers.get(row.definition);
      if (!checker) checkers.set(row.definition, (checker = createChecker(definition.input_schema)));
      return checker;
    },
  };
}

/** Loads the definitions that these calls ran with, and gives the means to look up each call's. */
export async function definitionsFor(
  db: Reader,
  project: string,
  calls: readonly Call[],
): Promise<(call: Call) => StoredDefinition | undefined> {
  const tools = [...new Set(calls.map(({ tool }) => tool))];
  const versions = await knownVersions(db, project, [...new Set([...tools, ...tools.map(bareToolName)])]);
  const loaded = new Map<VersionRef | undefined, StoredDefinition>();
  for (const call of calls) {
    const ref = versionFor(call, versions);
    if (ref && !loaded.has(ref)) loaded.set(ref, await loadDefinition(db, project, ref));
  }
  return (call) => loaded.get(versionFor(call, versions));
}

/** One tool's versions in the order in which they were used, and then those never used. */
export async function versionsOfTool(db: Reader, project: string, tool: string): Promise<VersionRef[]> {
  return versionsOf(tool, await knownVersions(db, project, [tool, bareToolName(tool)]));
}
