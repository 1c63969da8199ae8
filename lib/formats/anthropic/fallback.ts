import type { JsonObject } from "../../core/json";
import { isCallBlock } from "./blocks";

const LEFT_OUT = new Set<unknown>(["tool_use", "thinking", "redacted_thinking"]);

/**
 * Removes what a model left unfinished before a `fallback` block handed the reply to another model: its
 * thinking, and its calls with no result. Those calls must not run, and the API refuses a history that has
 * them.
 */
export function withoutAbandonedBlocks<Block extends object>(content: Block[]): Block[] {
  const blocks = content as JsonObject[];
  const boundary = blocks.findLastIndex(({ type }) => type === "fallback");
  if (boundary < 0) return content;
  const answered = new Set(blocks.map((block) => block.tool_use_id));
  const isAbandoned = (block: JsonObject) =>
    LEFT_OUT.has(block.type) || (isCallBlock(block) && !answered.has(block.id));
  return content.filter((_, index) => index >= boundary || !isAbandoned(blocks[index]!));
}
