import type { ToolDefinition } from "../core/event";
import { isObject } from "../core/json";

/** The custom tools among a request's `tools`. Server tools have no schema, and are left out. */
export function definitionsOf(tools: unknown): ToolDefinition[] {
  if (!Array.isArray(tools)) return [];
  return tools.filter(isObject).flatMap(({ name, description, input_schema, input_examples, strict }) => {
    if (typeof name !== "string" || !isObject(input_schema)) return [];
    const definition: ToolDefinition = { name, input_schema };
    if (typeof description === "string") definition.description = description;
    if (Array.isArray(input_examples)) definition.input_examples = input_examples;
    if (strict === true) definition.strict = true;
    return [definition];
  });
}
