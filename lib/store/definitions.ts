import QuickLRU from "quick-lru";
import sql from "sql-template-tag";
import type { ToolDefinition } from "../core/event";
import { bareToolName } from "../core/tool-name";
import { createChecker, type Checker } from "../schema/checker";
import type { CallRow } from "./call-row";
import { rowsOf } from "./db/bulk";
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

export async function loadDefinitions(
  db: Reader,
  project: string,
  refs: VersionRef[],
): Promise<StoredDefinition[]> {
  if (refs.length === 0) return [];
  const rows = await db.query<{ place: number; definition: string }>(sql`
    SELECT k.place, v.definition
    FROM ${rowsOf(
      db.engine,
      { place: "BIGINT", tool: "TEXT", version: "TEXT" },
      refs.map((ref, place) => ({ ...ref, place })),
    )} k
    CROSS JOIN tool_versions v WHERE v.project = ${project} AND v.tool = k.tool AND v.version = k.version`);
  const texts = new Map(rows.map(({ place, definition }) => [place, definition]));
  return refs.map((ref, place) => {
    const text = texts.get(place);
    if (text === undefined) throw new Error(`Version ${ref.version} of ${ref.tool} is no longer stored.`);
    const definition = JSON.parse(text) as ToolDefinition;
    return {
      ...ref,
      definition,
      get checker() {
        let checker = checkers.get(text);
        if (!checker) checkers.set(text, (checker = createChecker(definition.input_schema)));
        return checker;
      },
    };
  });
}

/** Loads the definitions that these calls ran with, and gives the means to look up each call's. */
export async function definitionsFor(
  db: Reader,
  project: string,
  calls: readonly Call[],
): Promise<(call: Call) => StoredDefinition | undefined> {
  const tools = [...new Set(calls.map(({ tool }) => tool))];
  const versions = await knownVersions(db, project, [...new Set([...tools, ...tools.map(bareToolName)])]);
  const refs = [...new Set(calls.flatMap((call) => versionFor(call, versions) ?? []))];
  const definitions = await loadDefinitions(db, project, refs);
  const loaded = new Map(definitions.map((stored, index) => [refs[index], stored]));
  return (call) => loaded.get(versionFor(call, versions));
}

/** One tool's versions in the order in which they were used, and then those never used. */
export async function versionsOfTool(db: Reader, project: string, tool: string): Promise<VersionRef[]> {
  return versionsOf(tool, await knownVersions(db, project, [tool, bareToolName(tool)]));
}
