import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, it, onTestFinished, vi } from "vitest";
import { replayDefinitions } from "../pipeline/views/replay-definitions";
import { onEachEngine } from "../store/testing/engines";
import { pipelineOn, projectIn, success } from "../store/testing/events";
import { checkCommand } from "./check";

const searchUpTo = (maximum: number) => ({
  name: "search",
  inputSchema: { type: "object", properties: { limit: { type: "integer", maximum } } },
});

async function check(tools: unknown, ...args: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "toolfault-check-"));
  writeFileSync(join(folder, "tools.json"), JSON.stringify(tools));
  const lines: string[] = [];
  const log = vi.spyOn(console, "log").mockImplementation((line) => lines.push(line));
  const command = checkCommand()
    .exitOverride()
    .configureOutput({ writeErr: (line) => lines.push(line) });
  const code = await command.parseAsync([join(folder, "tools.json"), ...args], { from: "user" }).then(
    () => process.exitCode ?? 0,
    (error) => error.exitCode,
  );
  process.exitCode = undefined;
  log.mockRestore();
  rmSync(folder, { recursive: true });
  return { code, output: lines.join("\n") };
}

it("exits 1 for what the API refuses, 0 for a warning, and 2 for a file that it cannot use", async () => {
  expect(await check([{ ...searchUpTo(5), name: "a b" }], "--no-replay")).toMatchObject({ code: 1 });
  const untyped = { name: "a", inputSchema: { type: "object", properties: { b: {} } } };
  expect(await check([untyped], "--no-replay")).toEqual({
    code: 0,
    output: expect.stringContaining("1 warning"),
  });
  expect(await check({}, "--no-replay")).toEqual({
    code: 2,
    output: expect.stringContaining("no tool definitions"),
  });
});

onEachEngine("check with a server", (store) => {
  it("exits 1 when a working input would break, and 2 when the named server is gone", async () => {
    const { project, send } = projectIn(store.db);
    await send([success({ input: { limit: 20 } })]);
    const server = createServer(async (request, response) => {
      const body = await json(request);
      response
        .setHeader("connection", "close")
        .end(JSON.stringify(await replayDefinitions(pipelineOn(store.db), body.project, body.tools)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const args = ["--url", `http://127.0.0.1:${server.address().port}`, "--project", project];

    expect(await check([searchUpTo(50)], ...args)).toEqual({
      code: 0,
      output: expect.stringContaining("Replayed 1 working input"),
    });
    expect(await check([searchUpTo(10)], ...args)).toEqual({
      code: 1,
      output: expect.stringContaining("limit must be an integer up to 10"),
    });
    server.removeAllListeners("request").on("request", (request) => request.destroy());
    expect(await check([searchUpTo(10)], ...args)).toMatchObject({ code: 2 });
  });
});
