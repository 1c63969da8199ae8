import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createPairers, LogReader } from "../sources/log-reader";
import { runProgram } from "./testing/programs";
import { event, recorderWith, scratchFolder } from "./testing/recorders";

function imported(file: string) {
  const sink = { event: vi.fn(), tools: vi.fn() };
  const log = new LogReader(createPairers(), 0, sink);
  log.input.push(readFileSync(file, "utf8"));
  log.input.end();
  return { calls: sink.event.mock.calls.length, badLines: log.problems.badLines?.count ?? 0 };
}

test("four processes that share a file keep every call", async () => {
  const file = join(scratchFolder(), "events.jsonl");
  const body = `record(3000, "word ".repeat(400)); await recorder.close()`;
  await Promise.all([1, 2, 3, 4].map(() => runProgram({ file }, body)));
  expect(imported(file)).toEqual({ calls: 12_000, badLines: 0 });
});

test.skipIf(process.platform === "win32")(
  "a write that a full disk cut short is not called delivered, and spoils no later one",
  async () => {
    const file = join(scratchFolder(), "events.jsonl");
    const body = "record(100); console.log(JSON.stringify(await recorder.close({ timeoutMs: 0 })))";
    const { stdout } = await runProgram({ file }, body, { fileBlocks: 4 });
    expect(JSON.parse(stdout)).toMatchObject({ delivered: 0, queued: 100 });
    await runProgram({ file }, "record(1)");
    expect(imported(file)).toEqual({ calls: 101, badLines: 0 });
  },
);

test("half a line that a killed process left costs only itself, wherever it was cut", async () => {
  const line = JSON.stringify({ project: "default", events: [event()] });
  for (let length = 1; length < line.length; length++) {
    const file = join(scratchFolder(), "events.jsonl");
    writeFileSync(file, line.slice(0, length));
    const { recorder } = recorderWith({ file });
    recorder.record(event());
    await recorder.close();
    expect(imported(file), line.slice(0, length)).toEqual({ calls: 1, badLines: 1 });
  }
});
