import { asText, isObject, type JsonObject } from "../../core/json";
import { blocksOf } from "./blocks";
import type { ApiTool, HistoryMessage } from "./types";

/**
 * Gives a function that tells whether a block calls a tool that the caller must run, because the dispatcher
 * lacks it.
 */
export function callersTools(
  offered: readonly JsonObject[],
  history: readonly HistoryMessage[],
  ours: readonly ApiTool[],
): (block: JsonObject) => boolean {
  const added = history
    .flatMap(blocksOf)
    .map(({ type, tool }) => type === "tool_addition" && isObject(tool) && tool.definition)
    .filter(isObject);
  const theirs = [...offered, ...added].filter((tool) => !ours.some(({ name }) => name === tool.name));
  return ({ type, name, toolset_name }) => {
    if (type !== "tool_use") return false;
    const toolset = asText(toolset_name);
    return theirs.some((tool) =>
      toolset ? String(tool.type).startsWith(`${toolset}_toolset`) : tool.name === name,
    );
  };
}
