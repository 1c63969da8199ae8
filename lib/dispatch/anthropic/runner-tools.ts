import { randomUUID } from "node:crypto";
import { readCall } from "../../formats/anthropic/read";
import type { ApiTool, ToolResultBlock } from "../../formats/anthropic/types";
import type { ToolCall } from "../../formats/message";
import type { CallAnswer } from "../turn";

/** Fits the SDK's `BetaRunnableTool`. */
export interface RunnerTool extends ApiTool {
  toJSON(): ApiTool;
  parse(input: unknown): unknown;
  run(
    input: unknown,
    context?: { toolUse: { id: string }; signal?: AbortSignal | null },
  ): Promise<ToolResultBlock["content"]>;
}

/** Answers some of one turn's calls. */
type AnswerCalls = (calls: ToolCall[], signal?: AbortSignal) => Promise<CallAnswer[]>;

/**
 * Tools for the SDK's runner. It does not say which message a call is from, but it calls `toJSON` on each
 * tool before every request. So the calls between two such requests are taken as one turn.
 */
export function runnerTools(definitions: ApiTool[], startTurn: () => AnswerCalls): RunnerTool[] {
  let gathering: { calls: ToolCall[]; results: Promise<CallAnswer[]> } | undefined;
  let openTurn: AnswerCalls | undefined;
  let wasAsked = false;

  /** Calls that start together are answered together, so that they share the limit on concurrency. */
  function joinTurn(call: ToolCall, signal?: AbortSignal): Promise<CallAnswer[]> {
    if (!gathering) {
      const calls: ToolCall[] = [];
      // If `toJSON` is never called, calls that start together are taken as one turn.
      const answerCalls = wasAsked ? (openTurn ??= startTurn()) : startTurn();
      const results = new Promise((resolve) => setImmediate(resolve)).then(() => {
        gathering = undefined;
        return answerCalls(calls, signal);
      });
      gathering = { calls, results };
    }
    gathering.calls.push(call);
    return gathering.results;
  }

  return definitions.map((definition): RunnerTool => ({
    ...definition,
    toJSON() {
      wasAsked = true;
      openTurn = undefined;
      const { parse, run, toJSON, ...fields } = this;
      return fields;
    },
    // Validation is left to `run`, where a refusal is explained and recorded.
    parse: (input) => input,
    async run(input, context) {
      const id = context?.toolUse.id ?? randomUUID();
      const results = await joinTurn(
        readCall({ type: "tool_use", id, name: definition.name, input }),
        context?.signal ?? undefined,
      );
      const { content, isError } = results.find((result) => result.toolUseId === id)!;
      if (isError) throw await toolError(content as string);
      return content as ToolResultBlock["content"];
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
