import { setImmediate as breathe } from "node:timers/promises";
import sql from "sql-template-tag";
import { ApiError, explain } from "../../api/errors";
import { definitionSchema } from "../../api/events";
import type { ReplayAnswer, ToolReplay } from "../../api/schemas";
import type { ToolDefinition } from "../../core/event";
import { createChecker } from "../../schema/checker";
import { findBreaks } from "../../schema/replay";
import { recordedOf, type CallRow } from "../call-row";
import type { Reader } from "../db/database";
import { definitionsFor } from "../definitions";
import { workingCalls } from "./working-calls";

const REPLAYED = 1_000;

/** Checks each tool's recent working inputs against a proposed definition. Stores nothing. */
export async function replayDefinitions(
  db: Reader,
  project: string,
  tools: unknown[],
): Promise<ReplayAnswer> {
  const definitions = tools.map((tool, index) => {
    const parsed = definitionSchema.safeParse(tool);
    if (!parsed.success) throw new ApiError(400, `tools.${index}: ${explain(parsed.error)}`);
    return parsed.data;
  });
  const called = await db.query<{ name: string; bareName: string }>(
    sql`SELECT name, bare_name FROM tools WHERE project = ${project}`,
  );
  const replays: ToolReplay[] = [];
  for (const definition of definitions) {
    const calls: CallRow[] = [];
    for (const { name, bareName } of called) {
      if (name === definition.name || bareName === definition.name)
        calls.push(...(await workingCalls(db, project, name, { most: REPLAYED })));
    }
    replays.push(await replay(db, project, definition, calls));
    await breathe();
  }
  return { tools: replays };
}

async function replay(
  db: Reader,
  project: string,
  definition: ToolDefinition,
  calls: CallRow[],
): Promise<ToolReplay> {
  const tool = definition.name;
  if (calls.length === 0) return { tool, working: 0, broken: 0, breaks: [] };
  const checker = createChecker(definition.input_schema);
  const definitionFor = await definitionsFor(db, project, calls);
  const working = calls.flatMap((call) => {
    const recorded = recordedOf(call);
    return recorded ? { ...recorded, id: call.id, ranWith: definitionFor(call)?.checker } : [];
  });
  return {
    tool,
    working: checker.usable ? working.length : 0,
    ...findBreaks(checker, working),
    note: checker.note,
  };
}
