import { isObject } from "../../core/json";
import { textOf } from "../content-text";
import { blocksOf, isCallBlock, isResultBlock, type ResultBlock } from "./blocks";

/**
 * Why the Messages API will refuse these messages. For a server-side thread, `owed` lists the earlier reply's
 * calls that need a result, or is `unknown` if that reply was not seen.
 */
export function requestProblems(
  messages: readonly unknown[],
  owed: readonly string[] | "unknown" = [],
): string[] {
  const problems: string[] = [];
  const asked = new Set(owed === "unknown" ? [] : owed);
  const waiting = new Set(asked);
  /** A call that is `running` may get more results in later messages. */
  const running = new Set<string>();
  let lastRole: unknown;
  let followsText = false;

  function closeTurn(): void {
    for (const id of waiting) problems.push(`tool_use ${id} has no tool_result in the next user message`);
    waiting.clear();
  }

  function checkResult(result: ResultBlock): void {
    const id = result.tool_use_id;
    const isExpected = waiting.delete(id) || running.delete(id) || (owed === "unknown" && !asked.has(id));
    if (!isExpected) problems.push(`tool_result ${id} answers no tool_use of the message before it`);
    if (followsText) problems.push(`tool_result ${id} comes after text; results must come first`);
    if (result.status === "running") running.add(id);
    if (result.status != null && result.is_error != null)
      problems.push(`tool_result ${id} has both status and is_error`);
    if (result.is_error !== true) return;
    if (blocksOf({ content: result.content }).some(({ type }) => type !== "text"))
      problems.push(`tool_result ${id} is an error with a block that is not text`);
    else if (textOf(result.content).trim() === "")
      problems.push(`tool_result ${id} is an error with empty content`);
  }

  for (const message of messages.filter(isObject).filter(({ role }) => role !== "system")) {
    // The API joins consecutive messages of one role.
    if (message.role !== lastRole) {
      if (message.role === "assistant") closeTurn();
      followsText = false;
    }
    lastRole = message.role;
    for (const block of blocksOf(message)) {
      if (block.type === "tool_use" && isCallBlock(block)) {
        if (asked.has(block.id)) problems.push(`tool_use ${block.id} appears twice`);
        asked.add(block.id);
        waiting.add(block.id);
      } else if (block.type === "tool_result" && isResultBlock(block)) checkResult(block);
      else if (block.type === "text") followsText = true;
    }
  }
  // A paused reply is sent back as the last message, with its calls still open.
  if (lastRole !== "assistant") closeTurn();
  return problems;
}
