import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { ToolFailure, type HistoryMessage, type ToolContext } from ".";
import { asking, fullId, hanging, harness, skippingClock, toolThat, use } from "./testing/harness";

function counting() {
  let runs = 0;
  return vi.fn(async () => `run ${await sleep(1, ++runs)}`);
}

test.each([fullId(), "call_Qx7bT2mLp9VwZr4KdN8sYh3A"])(
  "a provider's id that comes again gets its first answer, also in another process (%#)",
  async (id) => {
    const run = counting();
    const { conversation, events } = await harness([toolThat(run)]);
    const call = use("lookup", { a: 1, b: 2 }, id);
    const first = asking(call);
    const reply = (await conversation.dispatch(first))!;
    expect(await conversation.dispatch(asking({ ...call, input: { b: 2, a: 1 } }))).toEqual(reply);
    const other = await harness([toolThat(run)]);
    expect(await other.conversation.dispatch(asking(call), { history: [first, reply] })).toEqual(reply);
    expect(run).toHaveBeenCalledTimes(1);
    expect([...(await events()), ...(await other.events())]).toHaveLength(1);
  },
);

test("an id is no repeat with another input, in another conversation, or if its call never began", async () => {
  const run = counting();
  const { conversation, dispatcher, events } = await harness([toolThat(run)]);
  const id = fullId();
  await conversation.dispatch(asking(use("lookup", {}, id)), { signal: AbortSignal.abort() });
  await conversation.dispatch(asking(use("lookup", {}, id)));
  await conversation.dispatch(asking(use("lookup", { page: 2 }, id)));
  await dispatcher.conversation("other").dispatch(asking(use("lookup", { page: 2 }, id)));
  expect(run).toHaveBeenCalledTimes(3);
  expect(await events()).toHaveLength(4);
});

test.each([fullId(), "call_0"])("a message that is dispatched twice at once runs once (%#)", async (id) => {
  const run = counting();
  const { conversation, events } = await harness([toolThat(run)]);
  const message = asking(use("lookup", {}, id));
  const replies = await Promise.all(
    [message, structuredClone(message)].map((each) => conversation.dispatch(each)),
  );
  expect(replies[1]).toEqual(replies[0]);
  expect(run).toHaveBeenCalledTimes(1);
  expect(await events()).toHaveLength(1);
});

test("large answers are not kept without bound, and their calls still run once", async () => {
  const run = vi.fn(() => "x".repeat(100_000));
  const { conversation } = await harness([toolThat(run)]);
  const messages = Array.from({ length: 170 }, () => asking(use("lookup", {}, fullId())));
  for (const message of messages) await conversation.dispatch(message);
  expect((await conversation.dispatch(messages[0]!))!.content[0]!.content).toMatch(/already run/);
  expect(run).toHaveBeenCalledTimes(170);
});

test.each(["call_0", "toolu_01", "call_getCustomerOrders_0"])(
  "each use of the id %s runs, and has an event and a key of its own",
  async (id) => {
    const keys = new Set<string>();
    const tool = toolThat((_input, { idempotencyKey }) => keys.add(idempotencyKey).size);
    const message = { ...asking(use("lookup", { job: 1 }, id)), id: "msg_01" };
    const ids = new Set<string>();
    for (let run = 0; run < 2; run++) {
      const { dispatcher, events } = await harness([tool]);
      for (const name of ["a", "a", "b", undefined]) await dispatcher.conversation(name).dispatch(message);
      for (const event of await events()) ids.add(event.id);
    }
    expect([keys.size, ids.size]).toEqual([8, 8]);
  },
);

const ENDINGS: Record<string, () => unknown> = {
  ok: () => "Paid.",
  hang: hanging,
  reset: () => Promise.reject(Object.assign(new Error("socket hang up"), { code: "ECONNRESET" })),
  busy: () => Promise.reject(new ToolFailure("unavailable", "Busy.", { next: "Try later." })),
  bug: () => Promise.reject(new SyntaxError("Unexpected end of JSON input")),
  refused: () => Promise.reject(new ToolFailure("precondition", "The order has shipped.")),
};

describe.each(["memory", "a history"])("idempotency keys, from %s", (source) => {
  test.each([
    ["hang ok ok", "A A B"],
    ["reset busy bug ok", "A A A A"],
    ["busy ok hang ok", "A A B B"],
    ["bug refused ok", "A A A"],
    ["refused ok", "A B"],
    ["hang other ok", "A B A"],
  ])("%s: %s", async (endings, expected) => {
    const keys: string[] = [];
    let ending = "";
    const run = (_input: unknown, { idempotencyKey }: ToolContext) => {
      keys.push(idempotencyKey);
      return (ENDINGS[ending] ?? ENDINGS.ok!)();
    };
    const start = () =>
      harness([toolThat(run, { idempotent: true, retries: 0 })], { clock: skippingClock() });
    const { conversation } = await start();
    const history: HistoryMessage[] = [];
    for (ending of endings.split(" ")) {
      const input = keys.length % 2 ? { to: "b", amount: 5 } : { amount: 5, to: "b" };
      const message = asking(use("lookup", ending === "other" ? { amount: 6 } : input, fullId()));
      const reply =
        source === "memory"
          ? await conversation.dispatch(message)
          : await (await start()).conversation.dispatch(message, { history });
      history.push(message, reply!, { role: "user", content: "Try again." });
      conversation.reset();
    }
    expect(keys.map((key) => "ABC"[[...new Set(keys)].indexOf(key)]).join(" ")).toBe(expected);
  });
});

test("of two like calls after one in doubt, one is its retry, and another conversation's is not", async () => {
  const keys: string[] = [];
  const tool = toolThat((_input, { idempotencyKey }) =>
    keys.push(idempotencyKey) > 1 ? "Paid." : hanging(),
  );
  const { call, conversation, dispatcher } = await harness([tool], { clock: skippingClock() });
  await call();
  await dispatcher.conversation("other").dispatch(asking(use("lookup")));
  await conversation.dispatch(asking(use("lookup"), use("lookup")));
  expect(keys.map((key) => key === keys[0])).toEqual([true, false, true, false]);
});
