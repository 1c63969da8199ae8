import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { RecordingStats } from "./ledger";
import { defaultSpoolFolder } from "./spool-place";
import { runProgram } from "./testing/programs";
import { vacantAddress } from "./testing/receiver";
import { READ_ONLY_DISK, receiverWith, scratchFolder } from "./testing/recorders";

const raise = (signal: string) => `process.kill(process.pid, "${signal}");`;
const SHUTDOWN = "() => setTimeout(() => (record(1), process.exit(7)), 20)";

describe.skipIf(process.platform === "win32").each([
  ["its end", "record(30)", { code: 0 }],
  ["process.exit", "record(30); process.exit(3)", { code: 3 }],
  ["an uncaught error", "record(30); setImmediate(() => { throw new Error('bug') })", { code: 1 }],
  ["an unhandled rejection", "record(30); throw new Error('bug')", { code: 1 }],
  ["SIGTERM", `record(30); stayAlive(); ${raise("SIGTERM")}`, { signal: "SIGTERM" }],
  ["SIGINT as its last act", `record(30); ${raise("SIGINT")}`, { signal: "SIGINT" }],
  [
    "its own handler",
    `record(29); stayAlive(); process.on("SIGINT", ${SHUTDOWN}); ${raise("SIGINT")}`,
    { code: 7 },
  ],
  [
    "its own `once` handler",
    `process.once("SIGTERM", ${SHUTDOWN}); record(29); stayAlive(); ${raise("SIGTERM")}`,
    { code: 7 },
  ],
  [
    "a handler that raises the signal again if it is the only one",
    `process.on("SIGTERM", function handler() {
      if (process.listenerCount("SIGTERM") === 1) { process.off("SIGTERM", handler); ${raise("SIGTERM")} }
    }); record(30); stayAlive(); ${raise("SIGTERM")}`,
    { signal: "SIGTERM" },
  ],
])("a program that ends by %s", (_title, body, ending) => {
  test("ends as it would have, and its calls arrive at once, even from a read-only disk", async () => {
    const receiver = await receiverWith();
    expect(await runProgram({ url: receiver.url }, body, { env: READ_ONLY_DISK })).toMatchObject(ending);
    expect(receiver.events()).toHaveLength(30);
  });

  test("while the server is down leaves its calls to the next run", async () => {
    const { url, port } = await vacantAddress();
    expect(await runProgram({ url }, body)).toMatchObject(ending);
    const receiver = await receiverWith([], { port });
    await runProgram({ url }, "process.exit()");
    expect(receiver.events()).toHaveLength(30);
    expect(readdirSync(defaultSpoolFolder(process.env)!)).toEqual([]);
  });
});

test("with nothing unsent, no listener is left on the process", async () => {
  const { url } = await receiverWith();
  const body = `const count = () => ["SIGINT", "SIGTERM", "exit"].reduce((sum, name) => sum + process.listenerCount(name), 0);
    const before = count();
    record(1);
    await recorder.flush();
    while (count() > before) await new Promise(setImmediate);`;
  expect(await runProgram({ url }, body)).toMatchObject({ code: 0 });
});

test("without a home, calls wait in the temporary folder", async () => {
  const { url, port } = await vacantAddress();
  const env = { ...READ_ONLY_DISK, TMPDIR: scratchFolder() };
  await runProgram({ url }, "record(3); process.exit()", { env });
  const receiver = await receiverWith([], { port });
  await runProgram({ url }, "", { env });
  expect(receiver.events()).toHaveLength(3);
});

test("calls that can be neither sent nor kept are owned up to", async () => {
  const { url } = await vacantAddress();
  expect(await runProgram({ url }, "record(3); process.exit(4)", { env: READ_ONLY_DISK })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("3 calls could be neither sent nor kept"),
  });
});

test("a call made after close() is reported as dropped, by the next run if need be", async () => {
  const { url, port } = await vacantAddress();
  await runProgram({ url }, "await recorder.close(); record(2)");
  const receiver = await receiverWith([], { port });
  await runProgram({ url }, "");
  expect(receiver.batches).toMatchObject([{ dropped: { reasons: { closed: 2 } } }]);
});

test("a file gets the last calls at once", async () => {
  const file = join(scratchFolder(), "events.jsonl");
  await runProgram({ file }, "record(1200); process.exit()");
  expect(readFileSync(file, "utf8").match(/"lookup"/g)).toHaveLength(1200);
});

test("what close() has no time to send and no disk to keep is reported to the server", async () => {
  const receiver = await receiverWith();
  const body = `record(1); await recorder.flush(); record(100_000);
    console.log(JSON.stringify(await recorder.close({ timeoutMs: 0 })))`;
  const { stdout } = await runProgram({ url: receiver.url }, body, { env: READ_ONLY_DISK });
  const { droppedBy } = JSON.parse(stdout) as RecordingStats;
  expect(droppedBy.closed).toBeGreaterThan(0);
  expect(receiver.batches.at(-1)!.dropped!.reasons).toEqual(droppedBy);
});

test.skipIf(process.platform === "win32").each(["SIGTERM", "SIGKILL"])(
  "%s ends a program in the middle of synchronous work, and its calls arrive with the next run",
  async (signal) => {
    const { url, events } = await receiverWith();
    const body = `record(10); ${raise(signal)} for (const end = Date.now() + 2000; Date.now() < end; ); process.exit(0)`;
    expect(await runProgram({ url }, body)).toMatchObject({ signal });
    await runProgram({ url }, "");
    expect(events()).toHaveLength(10);
  },
);
