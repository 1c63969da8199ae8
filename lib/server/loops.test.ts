import { expect, test, vi } from "vitest";
import { startLoops } from "./loops";

/** How often the loop asked whether to give way, before each of its first three steps. */
async function questionsBeforeSteps(givesWay) {
  const [asked, seen] = [vi.fn(givesWay), []];
  const step = async () => seen.push(asked.mock.calls.length) > 0;
  const stop = startLoops([{ name: "Loop", idleMs: 60_000, givesWay: asked, step }], () => {});
  await vi.waitUntil(() => seen.length >= 3, 20_000);
  await stop();
  return seen.slice(0, 3);
}

test("a loop that gives way goes on once the server is idle", async () => {
  const answers = [true, true, false];
  expect(await questionsBeforeSteps(() => answers.shift() ?? false)).toEqual([0, 3, 4]);
});

test("a loop that gives way still gets on under constant load", async () => {
  expect(await questionsBeforeSteps(() => true)).toEqual([0, 29, 58]);
});
