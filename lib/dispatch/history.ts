import type { FailureClass } from "../core/classes";
import { classify } from "../core/classify";
import {
  blocksOf,
  isCallBlock,
  isResultBlock,
  textOf,
  toolNameOf,
  type ResultBlock,
} from "../messages/blocks";
import type { HistoryMessage } from "./api-types";
import { findReturnedFailure } from "./returned-failure";
import { classOfErrorText } from "./wording/error-text";

/** A call that a history holds with its result. */
export interface PastCall {
  toolUseId: string;
  tool: string;
  input: unknown;
  content: unknown;
  isError: boolean;
}

/** The answered calls of each turn. `sinceUser` has those after the last thing that the user said. */
export function turnsIn(history: readonly HistoryMessage[]): { all: PastCall[][]; sinceUser: PastCall[][] } {
  const asked = new Map<string, Pick<PastCall, "toolUseId" | "tool" | "input">>();
  const all = history.map((message) =>
    blocksOf(message).flatMap((block): PastCall[] => {
      if (isCallBlock(block))
        asked.set(block.id, { toolUseId: block.id, tool: toolNameOf(block), input: block.input });
      const call = isResultBlock(block) && isFinal(block) ? asked.get(block.tool_use_id) : undefined;
      const isError = block.is_error === true || block.status === "failed";
      return call ? [{ ...call, content: block.content, isError }] : [];
    }),
  );
  return { all, sinceUser: all.slice(history.findLastIndex(isFromUser) + 1) };
}

/** The class that the dispatcher gave the call, as far as the result's text shows it. */
export function classOfPast({ tool, input, content, isError }: PastCall): FailureClass | undefined {
  const text = textOf(content);
  if (!isError) return findReturnedFailure({ tool, input, text })?.class;
  // A tool's own advice leaves no mark of the class, so a miss has to be told by its words.
  const isMiss = () => classify({ tool, isError, message: text }) === "not_found";
  return classOfErrorText(text) ?? (isMiss() ? "not_found" : "unknown");
}

function isFinal({ type, status }: ResultBlock): boolean {
  return type === "tool_result" && status !== "running";
}

/** Text beside tool results does not count: agents put their own reminders there on every turn. */
function isFromUser(message: HistoryMessage): boolean {
  return message.role === "user" && !blocksOf(message).some(isResultBlock);
}
