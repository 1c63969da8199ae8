import type { ToolDefinition } from "../core/event";
import { isObject } from "../core/json";
import { childPointer, fieldName } from "../core/pointer";
import { apiRefusals } from "./api-rules";
import { createChecker, type Checker } from "./checker";
import { impliedTypes } from "./describe";
import { fieldTree, type Field } from "./field-tree";
import { limitsOnlyInProse } from "./prose-limits";
import { toStrictSchema } from "./strict";
import {
  allSubschemas,
  choicesOf,
  listOf,
  propertiesOf,
  requiredOf,
  subschemasAt,
  typesOf,
  type Schema,
} from "./walk";

export interface LintMessage {
  tool: string;
  /** An error is refused by the API. A warning invites failed calls. A note is only worth knowing. */
  level: "error" | "warning" | "note";
  rule: "api" | "schema" | "example" | "untyped" | "prose-limit" | "undeclared-required" | "strict";
  /** A path into the input; empty for the tool as a whole. */
  path: string;
  message: string;
}

type Remark = Omit<LintMessage, "tool">;

export function lintDefinitions(tools: readonly ToolDefinition[]): LintMessage[] {
  const seen = new Set<string>();
  return tools.flatMap((definition) => {
    const refusals = apiRefusals(definition.name, definition.input_schema);
    if (seen.has(definition.name)) refusals.push("another tool has the same name");
    seen.add(definition.name);
    const remarks = [...refusals.map((reason) => refused("api", reason)), ...lintSchema(definition)];
    return remarks.map((remark) => ({ tool: definition.name, ...remark }));
  });
}

function refused(rule: Remark["rule"], reason: string): Remark {
  return { level: "error", rule, path: "", message: `The API refuses this tool: ${reason}.` };
}

function lintSchema(definition: ToolDefinition): Remark[] {
  const checker = createChecker(definition.input_schema);
  const { schema, usable, note } = checker;
  const notes: Remark[] = note
    ? [{ level: usable ? "warning" : "error", rule: "schema", path: "", message: note }]
    : [];
  if (!usable) return notes;
  const fields = flattened(fieldTree(schema, []));
  return [
    ...notes,
    ...lintExamples(definition, checker),
    ...fields.flatMap((field) => lintField(schema, field)),
    ...lintStrict(definition),
  ];
}

const flattened = (field: Field): Field[] => [field, ...field.children.flatMap(flattened)];

function lintExamples({ input_examples }: ToolDefinition, checker: Checker): Remark[] {
  return listOf(input_examples).flatMap((example, index) => {
    const [violation] = checker.check(example);
    return violation
      ? refused("example", `input example ${index + 1} breaks the schema at ${fieldName(violation.path)}`)
      : [];
  });
}

function lintField(root: Schema, { path, description = "" }: Field): Remark[] {
  const parts = subschemasAt(root, path).map(({ schema }) => schema);
  const warning = (rule: Remark["rule"], message: string, at = path): Remark => ({
    level: "warning",
    rule,
    path: at,
    message,
  });
  const declared = new Set(parts.flatMap((part) => Object.keys(propertiesOf(part))));
  const undeclared = [...new Set(parts.flatMap(requiredOf))].filter(
    (name) => declared.size > 0 && !declared.has(name),
  );
  const remarks = undeclared.map((name) =>
    warning(
      "undeclared-required",
      "It is required, but is not among the properties.",
      childPointer(path, name),
    ),
  );
  if (path === "" || parts.length === 0) return remarks;

  const isTyped = parts.some(
    (part) => typesOf(part).length + impliedTypes(part).length > 0 || choicesOf(part),
  );
  if (!isTyped)
    remarks.push(
      warning("untyped", "It has no type, so an object or an array may arrive as JSON inside a string."),
    );
  const limits = limitsOnlyInProse(description, parts).map(({ keyword, limit }) => `${keyword}: ${limit}`);
  if (limits.length > 0)
    remarks.push(
      warning(
        "prose-limit",
        `Its description states a limit that the schema lacks. Add ${limits.join(" and ")}.`,
      ),
    );
  return remarks;
}

/** One remark at most, and only a note for a tool that does not ask for strict mode. */
function lintStrict({ strict, input_schema: schema }: ToolDefinition): Remark[] {
  const { blockers, leftOut } = toStrictSchema(schema);
  const place = (at: string) => (at === "" ? "the root" : at);
  const [blocker] = blockers.map(({ at, reason }) => `at ${place(at)} ${reason}`);
  if (!strict) {
    return blocker
      ? [{ level: "note", rule: "strict", path: "", message: `It cannot use strict mode: ${blocker}.` }]
      : [];
  }
  const open = allSubschemas(schema).find(
    (part) => isObject(part.schema.properties) && part.schema.additionalProperties !== false,
  );
  const reason = blocker ?? (open && `the object at ${place(open.at)} lacks additionalProperties: false`);
  if (reason) return [refused("strict", `it is strict, and ${reason}`)];
  const keywords = [...new Set(leftOut.map(({ keyword }) => keyword))];
  const message = `It is strict, and some models refuse ${keywords.join(", ")} in strict mode.`;
  return keywords.length > 0 ? [{ level: "warning", rule: "strict", path: "", message }] : [];
}
