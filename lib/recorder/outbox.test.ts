import { readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { CallEvent } from "../core/event";
import { hashOf } from "../core/ids";
import { LIMITS } from "../core/limits";
import { Tally } from "./tally";
import { vacantAddress } from "./testing/receiver";
import { event, receiverWith, recorderWith, scratchFolder, withReadOnlyDisk } from "./testing/recorders";

const failuresIn = (events: CallEvent[]) => events.filter(({ isError }) => isError).length;

test("a burst of many times the queue arrives whole", async () => {
  const receiver = await receiverWith();
  const { recorder, warnings } = recorderWith({ url: receiver.url, maxQueueBytes: 200_000 });
  for (let index = 0; index < 10_000; index++) recorder.record(event(index % 20 === 0, { index }));
  expect(await recorder.flush()).toMatchObject({ recorded: 10_000, delivered: 10_000, withoutDetail: 0 });
  expect(new Set(receiver.events().map(({ input }) => JSON.stringify(input))).size).toBe(10_000);
  expect(warnings).toEqual([]);
});

test("with a read-only disk, successes lose their detail first", async () => {
  withReadOnlyDisk();
  const receiver = await receiverWith();
  const { recorder, warnings } = recorderWith({ url: receiver.url, maxQueueBytes: 40_000 });
  const events = Array.from({ length: 200 }, (_, index) => event(index % 20 === 0, "x ".repeat(250)));
  for (const each of events) recorder.record(each);
  expect(await recorder.flush()).toMatchObject({ delivered: 200, withoutDetail: 190 });
  expect(receiver.events()).toEqual(
    events.map((each) => (each.isError ? each : { ...each, input: undefined })),
  );
  expect(warnings).toEqual([expect.stringContaining("spool"), expect.stringContaining("still count")]);
});

test("with a read-only disk and no room at all, each tool's counts and classes stay exact", async () => {
  withReadOnlyDisk();
  const receiver = await receiverWith();
  const { recorder } = recorderWith({ url: receiver.url, maxQueueBytes: 5_000 });
  for (let index = 0; index < 8_000; index++) {
    // The failures come late, and in step with the tools.
    const isError = index >= 4_000 && index % 10 === 0;
    recorder.record({ ...event(isError), tool: `tool_${index % 2}`, message: "Request timed out" });
  }
  expect(await recorder.flush()).toMatchObject({ delivered: 8_000, dropped: 0 });
  const ofTool = receiver.events().filter(({ tool }) => tool === "tool_0");
  expect([receiver.events().length, ofTool.length]).toEqual([8_000, 4_000]);
  expect(ofTool.filter((each) => each.class === "timeout")).toHaveLength(400);
});

test("any first part of the counted calls has the true rate", () => {
  const property = fc.property(
    fc.nat(2_000),
    fc.nat(2_000),
    fc.integer({ min: 1, max: 500 }),
    (good, bad, limit) => {
      const tally = new Tally();
      for (let index = 0; index < good + bad; index++) tally.add(event(index >= good));
      const first = tally.take(limit);
      expect(Math.abs(failuresIn(first) - (first.length * bad) / (good + bad || 1))).toBeLessThanOrEqual(1);
      const all = [...first, ...tally.take(Infinity)];
      expect([new Set(all.map(({ id }) => id)).size, failuresIn(all)]).toEqual([good + bad, bad]);
    },
  );
  fc.assert(property, { seed: 14, numRuns: 15 });
});

test("what is dropped all the same is successes and failures alike, and the process and the server are told", async () => {
  const receiver = await receiverWith();
  const { recorder, warnings } = recorderWith({ url: receiver.url, maxQueueBytes: 1, spool: false });
  for (let index = 0; index < LIMITS.toolsPerProject + 5; index++)
    for (const isError of [true, false]) recorder.record({ ...event(isError), tool: `tool_${index}` });
  await recorder.flush();
  expect(failuresIn(receiver.events()) * 2).toBe(receiver.events().length);
  expect(receiver.batches.at(-1)!.dropped!.reasons).toEqual({ queue_full: 10 });
  expect(warnings).toContainEqual(expect.stringContaining("dropped"));
});

test("a spool that is full still keeps the counts for the next run", async () => {
  const spool = scratchFolder();
  const { url, port } = await vacantAddress();
  const first = recorderWith({ url, spool }).recorder;
  first.record(event());
  await first.close({ timeoutMs: 0 });
  // Named as this process's parent's, so that no recorder takes it.
  const ballast = join(spool, readdirSync(spool)[0]!.replace(`-${process.pid}-`, `-${process.ppid}-`));
  writeFileSync(ballast, "");
  truncateSync(ballast, 300 * 1024 * 1024);

  const second = recorderWith({ url, spool }).recorder;
  for (let index = 0; index < 100; index++) second.record(event(index < 5));
  expect(await second.close({ timeoutMs: 0 })).toMatchObject({ dropped: 0, withoutDetail: 100 });
  const receiver = await receiverWith([], { port });
  await recorderWith({ url, spool }).recorder.flush();
  expect([receiver.events().length, failuresIn(receiver.events())]).toEqual([101, 5]);
});

test.each([false, true])(
  "spooled events go only to their own server, key and project (named: %s)",
  async (isNamed) => {
    const { url, port } = await vacantAddress();
    const own = { url, key: "tfk_one", project: "shop", spool: isNamed ? scratchFolder() : undefined };
    const { recorder } = recorderWith(own);
    recorder.record(event());
    expect(await recorder.close({ timeoutMs: 0 })).toMatchObject({ queued: 1, dropped: 0 });

    const receiver = await receiverWith([], { port });
    const elsewhere = await receiverWith();
    for (const other of [
      { url: elsewhere.url },
      { key: "tfk_two" },
      { project: "blog" },
      { project: undefined },
    ])
      expect(await recorderWith({ ...own, ...other }).recorder.flush()).toMatchObject({ recorded: 0 });
    await recorderWith(own).recorder.flush();
    expect(receiver.events()).toHaveLength(1);
  },
);

test("a spool file that names only its project is sent, with its definitions and despite a torn end", async () => {
  const spool = scratchFolder();
  const { recorder: definer } = recorderWith({ record: false });
  const tools = [{ name: "lookup", input_schema: {} }];
  const events = [{ ...event(true), toolVersion: definer.define(tools[0]!) }];
  const name = `events-${hashOf("shop").slice(0, 8)}-${process.pid}-0a1b2c3d-0.jsonl`;
  writeFileSync(join(spool, name), `${JSON.stringify({ project: "shop", events, tools })}\n{"proj`);
  const receiver = await receiverWith();
  await recorderWith({ url: receiver.url, spool, project: "shop" }).recorder.flush();
  expect(receiver.batches).toMatchObject([{ project: "shop", events, tools }]);
  expect(readdirSync(spool)).toEqual([]);
});
