import { expect, test } from "vitest";
import { ToolFailure, type ToolContext } from ".";
import { asking, hanging, harness, skippingClock, throwing, toolThat, use } from "./testing/harness";

const down = (options = {}) => new ToolFailure("unavailable", "The CRM is down.", options);

test.each([
  ["a transient failure of an idempotent tool", down(), true, 3],
  ["a transient failure of another tool", down(), false, 1],
  ["a failure that says it is retryable", down({ retryable: true }), false, 3],
  ["a failure that says it is not", down({ retryable: false }), true, 1],
  ["an input error, whatever it says", new ToolFailure("invalid_input", "No.", { retryable: true }), true, 1],
  ["a refusal", new ToolFailure("denied", "No."), true, 1],
  ["a bug", new TypeError("x is not a function"), true, 1],
  ["a client library's 503", Object.assign(new Error("oops"), { status: 503 }), true, 3],
])("attempts after %s", async (_title, thrown, idempotent, attempts) => {
  const { call, events } = await harness([toolThat(throwing(thrown), { idempotent })], {
    clock: skippingClock(),
  });
  await call();
  expect(await events()).toMatchObject([{ attempts, isError: true }]);
});

test("attempts share one key, wait as asked or else back off, and show in a success", async () => {
  const clock = skippingClock();
  const seen: { key: string; time: number }[] = [];
  const run = (_input: unknown, { idempotencyKey, attempt }: ToolContext) => {
    seen.push({ key: idempotencyKey, time: clock.now() });
    if (attempt < 3) throw down(attempt === 1 ? { retryAfterMs: 3_000 } : {});
    return "fine";
  };
  const { call, events } = await harness([toolThat(run, { idempotent: true })], { clock });
  expect((await call()).content).toBe("fine");
  expect(new Set(seen.map(({ key }) => key)).size).toBe(1);
  expect(seen.map(({ time }) => time - seen[0]!.time)).toEqual([0, 3_000, 3_375]);
  expect(await events()).toMatchObject([{ attempts: 3, isError: false }]);
});

test("a wait past the deadline is handed to the model", async () => {
  const { call, events } = await harness([
    toolThat(throwing(down({ retryAfterMs: 30_000 })), { idempotent: true }),
  ]);
  expect((await call()).content).toBe("The CRM is down. You can retry after 30 s.");
  expect(await events()).toMatchObject([{ attempts: 1 }]);
});

test.each([
  [false, "lookup timed out after 8 s. Its effect may have happened, so check before you call it again."],
  [true, "lookup timed out after 8 s. This may pass; you can retry shortly."],
])("a hanging tool (idempotent: %s) is aborted after 8 s", async (idempotent, answer) => {
  let signal: AbortSignal | undefined;
  const tool = toolThat((_input, context) => ((signal = context.signal), hanging()), { idempotent });
  const { call, events } = await harness([tool], { clock: skippingClock() });
  expect((await call()).content).toBe(answer);
  expect(signal?.reason).toMatchObject({ name: "TimeoutError" });
  expect(await events()).toMatchObject([{ class: "timeout", durationMs: 8_000 }]);
});

test("an abort ends the running call, and the waiting one never starts", async () => {
  const controller = new AbortController();
  const { conversation, events } = await harness([toolThat(() => (controller.abort(), hanging()))], {
    concurrency: 1,
  });
  await conversation.dispatch(asking(use("lookup"), use("lookup")), { signal: controller.signal });
  expect((await events()).map((event) => [event.class, event.attempts])).toEqual([
    ["cancelled", 1],
    ["cancelled", undefined],
  ]);
});
