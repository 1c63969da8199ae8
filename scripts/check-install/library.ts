import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { run } from "./run";

const require = createRequire(import.meta.url);
const TSC = require.resolve("typescript/bin/tsc");
const NODE_TYPES = [
  "--types",
  "node",
  "--typeRoots",
  join(require.resolve("@types/node/package.json"), "../.."),
];
const EVENTS = "events.jsonl";

const agentOf = (name: string) => `
  import { createDispatcher, defineTool } from "${name}";

  // @ts-expect-error This is no error if the types resolve to any.
  void (() => defineTool({ name: 1 }));

  const inputSchema = { type: "object", properties: { limit: { type: "integer", maximum: 50 } } };
  const tools = [defineTool({ name: "search", inputSchema, run: () => "found" })];
  const dispatcher = createDispatcher({ tools, file: "${EVENTS}" });
  const content = [100, 10].map((limit) => ({ type: "tool_use", id: "call" + limit, name: "search", input: { limit } }));
  void dispatcher.conversation().dispatch({ content }).then((reply) => {
    console.log(reply?.content.map((result) => result.content).join("\\n"));
    return dispatcher.close();
  });`;

/** Compiles and runs an agent as ESM and as CommonJS. Gives the file of its four events, two of them failures. */
export function checkLibrary(project: string, name: string): string {
  for (const file of ["agent.mts", "agent.cts"]) writeFileSync(join(project, file), agentOf(name));
  run(
    project,
    process.execPath,
    TSC,
    "--strict",
    "--module",
    "node16",
    ...NODE_TYPES,
    "agent.mts",
    "agent.cts",
  );
  for (const file of ["agent.mjs", "agent.cjs"])
    assert.match(run(project, process.execPath, file), /^Invalid input: `limit`.*\nfound\n$/);
  return EVENTS;
}
