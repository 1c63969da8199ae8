import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { createPairers, LogReader } from "../sources/log-reader";
import type { RecordingOptions } from "./options";
import { Recorder } from "./recorder";
import { event, receiverWith, recorderWith, scratchFolder, withReadOnlyDisk } from "./testing/recorders";
import { startReceiver, vacantAddress } from "./testing/receiver";

/** Runs a script that records one failure, does `then`, and never closes its recorder. */
function runScript(options: RecordingOptions, then = ""): Promise<Error | null> {
  const script = `import { Recorder } from ${JSON.stringify(new URL("./recorder.ts", import.meta.url))};
    new Recorder(${JSON.stringify(options)}).record(${JSON.stringify(event(true))}); ${then}`;
  const args = ["--import", "tsx", "--input-type=module", "-e", script];
  return new Promise((resolve) => execFile(process.execPath, args, { timeout: 20_000 }, resolve));
}

test("through an outage it warns once, and then sends everything", async () => {
  const { url, port } = await vacantAddress();
  const { recorder, warnings } = recorderWith({ url, maxQueueBytes: 5_000, flushIntervalMs: 0 });
  const events = Array.from({ length: 200 }, (_, index) => event(index % 10 === 9));
  for (const each of events) recorder.record(each);
  await recorder.flush({ timeoutMs: 400 });
  expect(warnings).toEqual([expect.stringMatching(/cannot reach .*toolfault serve/)]);

  const receiver = await receiverWith([], { port });
  await vi.waitFor(() => expect(recorder.stats().queued).toBe(0), 10_000);
  expect(new Set(receiver.events())).toEqual(new Set(events));
});

test.each([true, false])(
  "every call is accounted for, whatever the server answers (disk: %s)",
  async (hasDisk) => {
    if (!hasDisk) withReadOnlyDisk();
    const step = fc.oneof(
      fc.record({ isError: fc.boolean(), size: fc.nat(1_500) }),
      fc.constant("send" as const),
    );
    const refusals = fc.array(fc.constantFrom(0, 400, 401, 413, 429, 503), { maxLength: 5 });
    const property = fc.asyncProperty(
      fc.array(step, { size: "medium" }),
      refusals,
      async (steps, statuses) => {
        const receiver = await startReceiver([...statuses]);
        const recorder = new Recorder({ url: receiver.url, maxQueueBytes: 4_000, onWarning: () => {} });
        let recorded = 0;
        const check = () => {
          const { delivered, queued, dropped, queuedBytes } = recorder.stats();
          expect(delivered + queued + dropped).toBe(recorded);
          expect(queuedBytes).toBeLessThanOrEqual(4_000);
          expect(delivered).toBeLessThanOrEqual(receiver.events().length);
        };
        for (const next of steps) {
          if (next === "send") await recorder.flush({ timeoutMs: 1 });
          else recorder.record(event(next.isError, "x".repeat(next.size)));
          if (next !== "send") recorded++;
          check();
        }
        while (recorder.stats().queued > 0) await recorder.flush({ timeoutMs: 20 });
        const { delivered, dropped } = await recorder.close();
        check();
        expect(receiver.events()).toHaveLength(delivered);
        if (!statuses.includes(400) && !statuses.includes(413)) expect(dropped).toBe(0);
        await receiver.close();
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 20 });
  },
);

test("a 413 splits the batch, and costs only the detail of the event that cannot fit", async () => {
  const receiver = await receiverWith([], { maxBytes: 2_000 });
  const { recorder } = recorderWith({ url: receiver.url });
  for (let index = 0; index < 50; index++)
    recorder.record(event(false, "x".repeat(index === 20 ? 3_000 : 10)));
  expect(await recorder.flush()).toMatchObject({ delivered: 50, withoutDetail: 1 });
});

test("even a flush honours Retry-After", async () => {
  const receiver = await receiverWith([429], { retryAfter: "60" });
  const { recorder } = recorderWith({ url: receiver.url });
  recorder.record(event());
  await recorder.flush();
  expect(await recorder.flush()).toMatchObject({ queued: 1 });
  expect(receiver.batches).toEqual([]);
});

test("a script that forgets close() still sends", async () => {
  const receiver = await receiverWith();
  expect(await runScript({ url: receiver.url, flushIntervalMs: 600_000 })).toBeNull();
  expect(receiver.events()).toHaveLength(1);
});

test("a server that never answers does not keep a script alive", async () => {
  const silent = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => void silent.close());
  expect(await runScript({ url: `http://127.0.0.1:${(silent.address() as AddressInfo).port}` })).toBeNull();
});

test("with a spool, an event outlives a crash, in private, and the next process sends it", async () => {
  const spool = join(scratchFolder(), "spool");
  const receiver = await receiverWith();
  await runScript({ url: receiver.url, spool }, 'process.kill(process.pid, "SIGKILL")');
  const modes = [spool, ...readdirSync(spool).map((name) => join(spool, name))].map(
    (path) => statSync(path).mode & 0o777,
  );
  if (process.platform !== "win32") expect(modes).toEqual([0o700, 0o600]);
  expect(receiver.events()).toEqual([]);

  await recorderWith({ url: receiver.url, spool }).recorder.flush();
  expect(receiver.events()).toHaveLength(1);
  expect(readdirSync(spool)).toEqual([]);
});

test("a spool that cannot be used warns, and events still arrive", async () => {
  const receiver = await receiverWith();
  const { recorder, warnings } = recorderWith({
    url: receiver.url,
    spool: join(import.meta.filename, "spool"),
  });
  recorder.record(event());
  expect(await recorder.flush()).toMatchObject({ delivered: 1 });
  expect(warnings).toEqual([expect.stringContaining("spool folder")]);
});

test("with no server, events go to a file that the importer reads", async () => {
  const file = join(scratchFolder(), "events.jsonl");
  const { recorder } = recorderWith({ file, project: "shop" });
  const recorded = { ...event(true), toolVersion: recorder.define({ name: "lookup", input_schema: {} }) };
  recorder.record(recorded);
  await recorder.close();
  const sink = { event: vi.fn(), tools: vi.fn() };
  new LogReader(createPairers(), 0, sink).input.push(readFileSync(file, "utf8"));
  expect(sink.event.mock.calls).toEqual([[recorded, 1, "shop"]]);
  expect(sink.tools.mock.calls).toEqual([[[{ name: "lookup", input_schema: {} }], "shop"]]);
});

test("with a key and no project, the server chooses the project", async () => {
  const receiver = await receiverWith();
  const { recorder } = recorderWith({ url: receiver.url, key: "tfk_fake" });
  recorder.record(event());
  await recorder.flush();
  expect(receiver.batches.map(({ project }) => project)).toEqual([undefined]);
});
