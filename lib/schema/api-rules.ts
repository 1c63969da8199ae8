import { isObject } from "../core/json";

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,128}$/;

/** Why the Messages API would refuse a tool with this name and schema. Empty if it would not. */
export function apiRefusals(name: unknown, schema: unknown): string[] {
  const refusals: string[] = [];
  if (typeof name !== "string" || !TOOL_NAME.test(name)) {
    refusals.push("its name must be 1 to 128 letters, digits, underscores or hyphens");
  }
  if (!isObject(schema)) return [...refusals, "its input schema must be an object"];
  const combinator = ["oneOf", "anyOf", "allOf"].find((keyword) => keyword in schema);
  if (combinator) refusals.push(`its input schema has ${combinator} at the root; move that into a property`);
  else if (schema.type !== "object") refusals.push('its input schema must have type "object"');
  return refusals;
}
