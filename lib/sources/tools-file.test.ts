import { expect, test } from "vitest";
import { parseToolsFile, readToolsFile } from "./tools-file";

const schema = { type: "object", properties: { id: { type: "string" } } };
const named = { name: "lookup", description: "Finds." };

test.each([
  [[{ ...named, input_schema: schema, cache_control: { type: "ephemeral" } }]],
  [{ tools: [{ ...named, inputSchema: schema }] }],
  [{ jsonrpc: "2.0", id: 1, result: { tools: [{ ...named, inputSchema: schema }] } }],
  [[{ type: "function", function: { ...named, parameters: schema } }]],
  [[{ type: "function", ...named, parameters: schema }]],
])("reads %j", (content) => {
  expect(parseToolsFile(JSON.stringify(content, null, 1))).toEqual({
    tools: [{ ...named, input_schema: schema }],
    notes: [],
  });
});

test("says what it cannot use", async () => {
  expect(parseToolsFile(JSON.stringify([{ ...named, input_schema: schema }, named])).notes[0]).toMatch(
    /^entry 2/,
  );
  expect(() => parseToolsFile("[]")).toThrow("no tool definitions");
  expect(() => parseToolsFile('[\n{"name": oops}]')).toThrow("line 2: not valid JSON");
  await expect(readToolsFile("absent.json")).rejects.toThrow("absent.json: no such file");
});
