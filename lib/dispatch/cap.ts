import type { FailureClass } from "../core/classes";
import { effectOfTurn, failingTurnsAfter } from "../core/runs";
import { blocksOf, isCallBlock, isResultBlock, textOf, toolNameOf } from "../messages/blocks";
import { outcomeOf } from "../messages/outcome";
import type { HistoryMessage } from "./api-types";
import { classOfOpening } from "./wording/error-text";

export interface CountedCall {
  tool: string;
  isError: boolean;
  class?: FailureClass;
}

/** How many turns in a row each tool has failed in one conversation, by the rule that also finds loops. */
export class FailingTurns {
  #byTool?: Map<string, number>;

  of(tool: string): number {
    return this.#byTool?.get(tool) ?? 0;
  }

  reset(): void {
    this.#byTool = undefined;
  }

  addTurn(calls: readonly CountedCall[]): void {
    if (!this.#byTool?.size && !calls.some((call) => call.isError)) return;
    // An unflagged failure is a guess from a result's text, which is no ground for stopping a tool.
    const counted = calls.filter((call) => call.isError || call.class === undefined);
    this.#byTool ??= new Map();
    for (const tool of new Set(counted.map((call) => call.tool))) {
      const effect = effectOfTurn(counted.filter((call) => call.tool === tool).map((call) => call.class));
      const turns = failingTurnsAfter(this.of(tool), effect);
      if (turns > 0) this.#byTool.set(tool, turns);
      else this.#byTool.delete(tool);
    }
  }

  /** Counts again from the last thing that the user said. */
  rebuild(history: readonly HistoryMessage[]): void {
    this.reset();
    const calls = new Map<string, { tool: string; input: unknown }>();
    for (const message of history.slice(history.findLastIndex(isFromUser) + 1)) {
      const turn: CountedCall[] = [];
      for (const block of blocksOf(message)) {
        if (isCallBlock(block)) calls.set(block.id, { tool: toolNameOf(block), input: block.input });
        if (!isResultBlock(block) || block.type !== "tool_result" || block.status === "running") continue;
        const call = calls.get(block.tool_use_id);
        if (!call) continue;
        const outcome = outcomeOf(call.tool, call.input, block);
        const flaggedClass = outcome.isError
          ? (classOfOpening(textOf(block.content)) ?? "unknown")
          : undefined;
        turn.push({ tool: call.tool, isError: outcome.isError, class: flaggedClass ?? outcome.class });
      }
      this.addTurn(turn);
    }
  }
}

/** Text beside tool results does not count: agents put their own reminders there on every turn. */
function isFromUser(message: HistoryMessage): boolean {
  return message.role === "user" && !blocksOf(message).some(isResultBlock);
}
