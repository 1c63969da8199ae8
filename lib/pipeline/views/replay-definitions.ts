import { ApiError, explain } from "../../api/errors";
import { definitionSchema } from "../../api/events";
import type { ReplayAnswer, ToolReplay } from "../../api/schemas";
import type { CallRow } from "../../store/call-row";
import { allTools } from "../../store/derived/tools";
import { workingCalls } from "../../store/queries/working-calls";
import { converterFor } from "../evidence";
import type { Pipeline } from "../pipeline";

const REPLAYED = 1_000;

/** Checks each tool's recent working inputs against a proposed definition. Stores nothing. */
export async function replayDefinitions(
  { db: { reports: db }, runTask }: Pipeline,
  project: string,
  tools: unknown[],
): Promise<ReplayAnswer> {
  const definitions = tools.map((tool, index) => {
    const parsed = definitionSchema.safeParse(tool);
    if (!parsed.success) throw new ApiError(400, `tools.${index}: ${explain(parsed.error)}`);
    return parsed.data;
  });
  const called = await allTools(db, project);
  const replays: ToolReplay[] = [];
  for (const definition of definitions) {
    const tool = definition.name;
    const calls: CallRow[] = [];
    for (const { name, bareName } of called)
      if (name === tool || bareName === tool)
        calls.push(...(await workingCalls(db, project, name, { most: REPLAYED })));
    const { toCall } = await converterFor(db, project, calls);
    const replay =
      calls.length > 0 && (await runTask("replayDefinition", { definition, working: calls.map(toCall) }));
    replays.push({ tool, working: 0, broken: 0, breaks: [], ...replay });
  }
  return { tools: replays };
}
