import { randomUUID } from "node:crypto";
import type { JsonObject } from "../../core/json";
import type { ApiTool, ToolResultBlock } from "../api-types";

/** Fits the SDK's `BetaRunnableTool`. */
export interface RunnerTool extends ApiTool {
  parse(input: unknown): unknown;
  run(
    input: unknown,
    context?: { toolUse: { id: string }; signal?: AbortSignal | null },
  ): Promise<ToolResultBlock["content"]>;
}

type AnswerTurn = (calls: JsonObject[], signal?: AbortSignal) => Promise<ToolResultBlock[]>;

export function runnerTools(definitions: ApiTool[], answerTurn: AnswerTurn): RunnerTool[] {
  let gathering: { calls: JsonObject[]; results: Promise<ToolResultBlock[]> } | undefined;

  /** The runner starts all the calls of a turn together, and the cap has to count them as one turn. */
  function joinTurn(call: JsonObject, signal?: AbortSignal): Promise<ToolResultBlock[]> {
    if (!gathering) {
      const calls: JsonObject[] = [];
      const results = new Promise((resolve) => setImmediate(resolve)).then(() => {
        gathering = undefined;
        return answerTurn(calls, signal);
      });
      gathering = { calls, results };
    }
    gathering.calls.push(call);
    return gathering.results;
  }

  return definitions.map((definition) => ({
    ...definition,
    // Validation is left to `run`, where a refusal is explained and recorded.
    parse: (input) => input,
    async run(input, context) {
      const id = context?.toolUse.id ?? randomUUID();
      const results = await joinTurn(
        { type: "tool_use", id, name: definition.name, input },
        context?.signal ?? undefined,
      );
      const { content, is_error } = results.find((result) => result.tool_use_id === id)!;
      if (is_error) throw await toolError(content as string);
      return content;
    },
  }));
}

/** The runner shows a `ToolError`'s text as it is. The SDK is an optional peer, so it is loaded only here. */
async function toolError(text: string): Promise<Error> {
  try {
    const { ToolError } = await import("@anthropic-ai/sdk/lib/tools/ToolError");
    return new ToolError(text);
  } catch {
    return new Error(text);
  }
}
