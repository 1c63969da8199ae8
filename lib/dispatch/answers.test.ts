import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, expectTypeOf, test, vi } from "vitest";
import { z } from "zod";
import { textOf } from "../formats/content-text";
import { defineTool, ToolFailure, type ToolContext } from ".";
import { asking, hanging, harness, skippingClock, throwing, toolThat, use } from "./testing/harness";

const IMAGE = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };

function cycle() {
  const value: Record<string, unknown> = { name: "loop" };
  return Object.assign(value, { self: value, cause: value });
}

function revoked() {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  return proxy;
}

const refuse = () => {
  throw undefined;
};

const HOSTILE: (() => unknown)[] = [
  cycle,
  revoked,
  () => new Proxy({}, { get: refuse, has: refuse, ownKeys: refuse, getPrototypeOf: refuse }),
  () => Object.defineProperties(new Error(), { message: { get: refuse }, stack: { get: refuse } }),
  () => Object.assign(new ToolFailure("timeout", ""), { class: 7, next: {}, retryAfterMs: NaN }),
  () => new ToolFailure("unavailable", "😀".repeat(3_000), { next: "😀".repeat(3_000), retryable: true }),
  () => ({ toJSON: refuse, toString: refuse }),
  () => ({ then: refuse }),
  () => Object.create(null),
  () => Symbol("odd"),
  () => refuse,
  () => " \n",
  () => "a\uD83D",
  () => [{ type: "text", text: " " }],
  () => [{ type: "text", text: "\uDC00" }, IMAGE],
  () => ({ ...IMAGE, source: { type: "base64", data: Buffer.from("x") } }),
  () => Array.from({ length: 20_000 }).reduce((inner) => [inner], []),
];

test("whatever its tools do, a turn gets one valid result for each call, in order, and one event", async () => {
  const anything = fc.anything({
    withBigInt: true,
    withMap: true,
    withSet: true,
    withDate: true,
    stringUnit: "binary",
  });
  const behaviour = fc.record({
    act: fc.constantFrom("return", "throw", "reject", "hang", "abort", "misname"),
    make: fc.oneof(
      anything.map((value) => () => value),
      fc.constantFrom(...HOSTILE),
    ),
    id: fc.nat(9),
  });
  let perform = (_index: number): unknown => undefined;
  const tool = toolThat(({ index }) => perform(index as number), { maxResultLength: 50 });
  const { dispatcher, events } = await harness([tool], { clock: skippingClock(), concurrency: 3 });
  let turns = 0;
  let answered = 0;

  const property = fc.asyncProperty(
    fc.array(behaviour, { minLength: 1, maxLength: 8 }),
    async (behaviours) => {
      const controller = new AbortController();
      perform = (index) => {
        const { act, make } = behaviours[index]!;
        if (act === "throw") throw make();
        if (act === "abort") controller.abort(make());
        return act === "return" ? make() : act === "reject" ? Promise.reject(make()) : hanging();
      };
      turns++;
      const calls = behaviours.map(({ act, id }, index) =>
        use(act === "misname" ? "look\uD800" : "lookup", { index }, `toolu_${turns}_${id}`),
      );
      const reply = await dispatcher.conversation().dispatch(asking(...calls), { signal: controller.signal });

      expect(reply!.role).toBe("user");
      expect(reply!.content.map((result) => result.tool_use_id)).toEqual([
        ...new Set(calls.map(({ id }) => id)),
      ]);
      for (const { content, is_error } of reply!.content) {
        const text = textOf(content);
        expect(text.trim()).not.toBe("");
        expect(text.isWellFormed()).toBe(true);
        expect([...text].length).toBeLessThanOrEqual(is_error ? 1_000 : 110);
        if (is_error) expect(content).toBeTypeOf("string");
      }
      answered += reply!.content.length;
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 400 });
  expect(await events()).toHaveLength(answered);
});

test.each([
  [undefined, "(no output)"],
  [{ big: 1n, set: new Set([1]) }, '{"big":"1","set":[1]}'],
  [cycle(), '{"name":"loop","self":"[circular]","cause":"[circular]"}'],
  [{ skipped: [new Error("No answer from 10.2.3.4")] }, '{"skipped":["No answer from [address]"]}'],
  [IMAGE, [IMAGE]],
  [
    [{ type: "text", text: "hi", author: "data, not a block" }],
    '[{"type":"text","text":"hi","author":"data, not a block"}]',
  ],
])("result %# becomes content that the API takes", async (value, content) => {
  const { call } = await harness([toolThat(() => value)]);
  expect(await call()).toEqual({ type: "tool_result", tool_use_id: expect.any(String), content });
});

test("calls run in parallel up to the limit, and a repeated id runs once", async () => {
  const seen = { now: 0, most: 0, runs: 0 };
  const tool = toolThat(async ({ ms }) => {
    seen.runs++;
    seen.most = Math.max(seen.most, ++seen.now);
    await sleep(ms as number);
    seen.now--;
    return ms;
  });
  const { conversation } = await harness([tool], { concurrency: 2 });
  const calls = [20, 1, 5].map((ms) => use("lookup", { ms }));
  const reply = await conversation.dispatch(asking(...calls, calls[0]!));
  expect(reply!.content.map(({ content }) => content)).toEqual(["20", "1", "5"]);
  expect(seen).toMatchObject({ most: 2, runs: 3 });
});

test.each([
  ["max_tokens", "truncated"],
  [null, "truncated"],
  ["schema_enforcement_failed", "invalid_input"],
  ["refusal", "cancelled"],
  ["some_future_reason", "cancelled"],
])("after stop reason %s nothing runs, and the class is %s", async (stop_reason, failureClass) => {
  const run = vi.fn();
  const { conversation, events } = await harness([toolThat(run)]);
  const reply = await conversation.dispatch({ ...asking(use("lookup")), stop_reason });
  expect(reply!.content).toMatchObject([{ is_error: true }]);
  expect(run).not.toHaveBeenCalled();
  expect(await events()).toMatchObject([{ class: failureClass }]);
});

test("a server tool gets no result, and its error is recorded even when it comes after a pause", async () => {
  const { conversation, events } = await harness([toolThat(() => "fine")]);
  const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "q" } };
  const content = { type: "web_search_tool_result_error", error_code: "too_many_requests" };
  expect(await conversation.dispatch({ content: [search], stop_reason: "pause_turn" })).toBeNull();
  const reply = await conversation.dispatch(
    asking({ type: "web_search_tool_result", tool_use_id: search.id, content }, use("lookup")),
  );
  expect(reply!.content).toMatchObject([{ content: "fine" }]);
  expect(await events()).toMatchObject([
    { tool: "web_search", isError: true, errorCode: "too_many_requests", conversation: "ticket", seq: 0 },
    { tool: "lookup", seq: 1 },
  ]);
});

test("Zod types and parses the input, and the record keeps what the model sent", async () => {
  const tool = defineTool({
    name: "page",
    inputSchema: z.object({ size: z.number().default(10) }),
    run: (input) => (expectTypeOf(input).toEqualTypeOf<{ size: number }>(), input),
  });
  const { call, events } = await harness([tool]);
  expect((await call()).content).toBe('{"size":10}');
  expect((await events())[0]!.input).toEqual({});
});

test("a context that is spread into a helper's options keeps its signal", async () => {
  let copy: Partial<ToolContext> = {};
  const { call } = await harness([
    toolThat((_input, context) => ((copy = { ...context }), hanging()), { timeoutMs: 5 }),
  ]);
  await call();
  expect(copy.signal?.aborted).toBe(true);
});

test.each([
  [{ name: "has space" }, "name"],
  [{ inputSchema: { anyOf: [] } }, "anyOf at the root"],
  [{ timeoutMs: 0 }, "timeoutMs"],
  [{ inputSchema: { type: "object", required: ["id"] }, inputExamples: [{}] }, "inputExamples[0]"],
])("the definition %j is refused at once", (options, cause) => {
  expect(() => toolThat(throwing(1), options)).toThrow(cause);
});

test.each([() => new Response("body"), async function* () {}])(
  "a result that was not read is no empty success",
  async (run) => {
    const { call, events } = await harness([toolThat(run)]);
    expect(await call()).toMatchObject({ is_error: true });
    expect(await events()).toMatchObject([{ class: "internal", detail: expect.stringContaining("Read it") }]);
  },
);
