import { expect, test } from "vitest";
import { z } from "zod";
import { strictLimitWarnings, toStrictSchema } from "./strict";
import type { Schema } from "./walk";

const holding = (value: Schema, more = {}): Schema => ({ type: "object", properties: { value }, ...more });

test.each([
  [
    { type: "number", minimum: 1, multipleOf: 2 },
    { type: "number", description: "(minimum: 1, multipleOf: 2)" },
  ],
  [
    { type: "array", minItems: 1, maxItems: 3 },
    { type: "array", minItems: 1, description: "(maxItems: 3)" },
  ],
  [
    { type: "string", pattern: "^a+$" },
    { type: "string", pattern: "^a+$" },
  ],
  [
    { type: "string", pattern: "^(?!a)" },
    { type: "string", description: '(pattern: "^(?!a)")' },
  ],
  [{ type: "string", oneOf: [{ const: "a" }] }, { anyOf: [{ type: "string", const: "a" }] }],
])("%j is sent as %j", (value, sent) => {
  expect(toStrictSchema(holding(value)).schema).toEqual(holding(sent, { additionalProperties: false }));
});

test("every object is closed, at any depth, and a property may be named like a keyword", () => {
  const item = z.object({ minimum: z.int().min(1) });
  const schema = z.toJSONSchema(z.object({ a: z.array(item), b: item.nullable() }), {
    io: "input",
    reused: "ref",
  });
  const { $defs } = toStrictSchema(schema as Schema).schema;
  expect(Object.values($defs as object)).toEqual([
    {
      type: "object",
      properties: { minimum: { type: "integer", description: "(minimum: 1)" } },
      required: ["minimum"],
      additionalProperties: false,
    },
  ]);
});

test.each([
  [{ $ref: "#" }, "recursive"],
  [{ $ref: "other.json" }, "outside"],
  [{ type: "object", additionalProperties: { type: "string" } }, "free-form"],
])("%j cannot be strict", (value, reason) => {
  expect(toStrictSchema(holding(value)).blockers).toEqual([
    { at: "/properties/value", reason: expect.stringContaining(reason) },
  ]);
});

test("the limits across a request draw a warning", () => {
  const warningsFor = (tools: number) => strictLimitWarnings(Array(tools).fill(holding({ type: "string" })));
  expect([warningsFor(20), warningsFor(21)]).toEqual([[], [expect.stringContaining("21 tools")]]);
});
