import { expect, test } from "vitest";
import { lintDefinitions } from "./lint";

const toolWith = (field: object, rest = {}) => ({
  name: "act",
  input_schema: { type: "object", properties: { field } },
  ...rest,
});
const lint = (...tools) =>
  lintDefinitions(tools).map(({ level, rule, path }) => `${level} ${rule} ${path}`.trim());

test.each([
  [toolWith({ type: "string" }, { name: "two words" }), "error api"],
  [{ name: "act", input_schema: { anyOf: [{ type: "string" }] } }, "error api"],
  [toolWith({ type: "integer" }, { input_examples: [{ field: "1" }] }), "error example"],
  [toolWith({ type: "string" }, { strict: true }), "error strict"],
  [toolWith({ description: "Anything." }), "warning untyped /field"],
  [toolWith({ type: "array", items: {} }), "warning untyped /field/*"],
  [
    toolWith({ type: "object", properties: { a: { type: "string" } }, required: ["b"] }),
    "warning undeclared-required /field/b",
  ],
  [toolWith({ type: "object" }), "note strict"],
])("%j gives %s", (tool, remark) => expect(lint(tool)).toEqual([remark]));

test("two tools cannot share a name", () => {
  expect(lint(toolWith({ type: "string" }), toolWith({ type: "number" }))).toEqual(["error api"]);
});

test.each([
  ["integer", "Page size (max 100)", "maximum: 100"],
  ["integer", "Stars, between 1 and 5.", "minimum: 1 and maximum: 5"],
  ["integer", "Days ahead (1-14)", "maximum: 14"],
  ["string", "At most 2,000 characters.", "maxLength: 2000"],
  ["array", "Up to 10 labels", "maxItems: 10"],
])("%s: %s lacks %s", (type, description, keywords) => {
  expect(lintDefinitions([toolWith({ type, description })])).toMatchObject([
    { message: expect.stringContaining(`Add ${keywords}.`) },
  ]);
});

test.each([
  { type: "integer", description: "Page size (max 100)", maximum: 100 },
  { type: "string", description: "Up to 5 keywords" },
  { type: "array", description: "Files, max 10 MB each" },
  { type: "integer", description: "The maximum number of rows. Default 20." },
  { enum: ["a", "b"] },
  { anyOf: [{ type: "string" }, { type: "null" }] },
])("%j is fine", (field) => expect(lint(toolWith(field))).toEqual([]));
