import type { ToolDefinition } from "../../core/event";
import { isObject } from "../../core/json";
import { readDefinitions } from "../../formats/definitions";
import { decoded } from "./call";
import { DEFINITION_ATTRIBUTE } from "./conventions";
import type { TelemetryRecord } from "./records";

/** The tool definitions that a span carries. One that comes without its schema is of no use. */
export function definitionsIn({ attributes }: TelemetryRecord): ToolDefinition[] {
  const names = Object.keys(attributes).filter((name) => DEFINITION_ATTRIBUTE.test(name));
  const schema = decoded(attributes["tool.parameters"]);
  if (names.length === 0 && schema === undefined) return [];
  const listed = names
    .flatMap((name) => decoded(attributes[name]))
    .map(decoded)
    .filter(isObject)
    // On a span a missing schema was not recorded. Without `type` it is not read as an empty one.
    .map(({ type, ...entry }) => entry);
  if (listed.length === 0 && isObject(schema) && isObject(schema.properties))
    listed.push({
      name: attributes["tool.name"],
      description: attributes["tool.description"],
      input_schema: schema,
    });
  return readDefinitions(listed);
}
