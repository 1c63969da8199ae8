import { expect, test } from "vitest";
import { ToolFailure, type FailureClass, type HistoryMessage, type ToolResultBlock } from ".";
import { asking, harness, toolThat, use } from "./testing/harness";

const run = ({ fail }: Record<string, unknown>) => {
  if (fail) throw new ToolFailure(fail as FailureClass, "It did not work.");
  return { status: "pending" };
};
const MISS = { fail: "not_found" };

function stateOf({ content, is_error }: ToolResultBlock): string {
  if (!is_error) return "ok";
  return /^Blocked: .*Do not retry\. Tell the user/.test(String(content))
    ? "blocked"
    : /Warning/.test(String(content))
      ? "warned"
      : "failed";
}

/** The state of each turn's first call, in a conversation that is kept and in one that is rebuilt for each turn. */
async function statesAfter(turns: object[][]) {
  const { conversation, dispatcher } = await harness([toolThat(run)]);
  const history: HistoryMessage[] = [{ role: "user", content: "Hello" }];
  const states = { live: [] as string[], stateless: [] as string[] };
  for (const inputs of turns) {
    const message = asking(...inputs.map((input) => use("lookup", input)));
    states.live.push(stateOf((await conversation.dispatch(message))!.content[0]!));
    const reply = (await dispatcher.conversation().dispatch(message, { history }))!;
    states.stateless.push(stateOf(reply.content[0]!));
    history.push(message, reply);
  }
  return states;
}

const times = <Item>(count: number, item: Item) => Array<Item>(count).fill(item);

test.each([
  ["five failing turns", times(7, [MISS]), "failed failed warned warned warned blocked blocked"],
  ["parallel failures", times(2, times(6, MISS)), "failed failed"],
  [
    "a success in the turn",
    [...times(4, [MISS]), [MISS, {}], [MISS]],
    "failed failed warned warned failed failed",
  ],
  ["polling", times(8, [{}]), times(8, "ok").join(" ")],
  ["red test runs", times(7, [{ fail: "command_failed" }]), times(7, "failed").join(" ")],
  ["a refusal in between", [[MISS], [MISS], [{ fail: "declined" }], [MISS]], "failed failed failed warned"],
])("%s count alike in memory and from a history", async (_title, turns, expected) => {
  const states = await statesAfter(turns);
  expect(states).toEqual({ live: expected.split(" "), stateless: expected.split(" ") });
});

test("a tool's own cap holds in its conversation only, until the user speaks or it is reset", async () => {
  const { call, conversation, dispatcher, events } = await harness([
    toolThat(run, { cap: { stopAfter: 1 } }),
  ]);
  const restarts = [
    () => conversation.reset(),
    () => conversation.dispatch({ content: "Sorry.", stop_reason: "end_turn" }),
    () => dispatcher.conversation("ticket", { history: [{ role: "user", content: "Again" }] }),
  ];
  for (const restart of restarts) {
    expect([stateOf(await call(MISS)), stateOf(await call())]).toEqual(["warned", "blocked"]);
    expect(
      stateOf((await dispatcher.conversation("other").dispatch(asking(use("lookup"))))!.content[0]!),
    ).toBe("ok");
    await restart();
    expect(stateOf(await call())).toBe("ok");
  }
  expect((await events()).filter((event) => event.class === "blocked")).toHaveLength(3);
});

const miss = (id: number, fail = "not_found") => [{ fail, id }];
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

test.each([
  ["misses of distinct ids", upTo(25).map((id) => miss(id)), 21],
  ["misses of two ids by turns", upTo(25).map((id) => miss(id % 2)), 6],
  ["a miss beside another fault", upTo(25).map((id) => [...miss(id), ...miss(id, "denied")]), 5],
  ["reworded bad input", upTo(25).map((id) => miss(id, "invalid_input")), 5],
  ["reworded calls of a tool that is down", upTo(25).map((id) => miss(id, "unavailable")), 5],
])("%s are stopped after as many turns in memory as from a history", async (_title, turns, allowed) => {
  const states = await statesAfter(turns);
  expect(states.live.indexOf("blocked")).toBe(allowed);
  expect(states.stateless).toEqual(states.live);
});
