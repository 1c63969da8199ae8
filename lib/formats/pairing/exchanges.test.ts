import fc from "fast-check";
import { expect, test } from "vitest";
import { toolVersionOf } from "../../core/ids";
import { anthropic, readMessage } from "../anthropic/read";
import { assistant, call, fullId, result, user } from "../testing/messages";
import { ExchangePairer } from "./exchanges";
import { Pairer } from "./pairer";
import { serverToolEvents } from "./server-tools";

const eventsOf = (messages: object[], pairer = new ExchangePairer()) =>
  pairer.request(anthropic.readRequest({ messages }), { time: 0 }).events;

test("parallel calls share a turn, and the first call names the conversation", () => {
  const events = eventsOf([
    assistant(call(fullId("a")), call(fullId("b"))),
    user(result(fullId("b"), [{ type: "text", text: "Broke" }], { is_error: true }), result(fullId("a"))),
  ]);
  expect(events).toMatchObject([
    {
      id: fullId("b"),
      conversation: fullId("a"),
      turn: fullId("a"),
      seq: 1,
      isError: true,
      message: "Broke",
    },
    { id: fullId("a"), conversation: fullId("a"), turn: fullId("a"), seq: 0, isError: false },
  ]);
  expect(events[1]?.message).toBeUndefined();
});

test("a running call stays open until it fails", () => {
  const pairer = new ExchangePairer();
  const history = [assistant(call(fullId("a"))), user(result(fullId("a"), "wait", { status: "running" }))];
  expect(eventsOf(history, pairer)).toEqual([]);
  const failure = user(result(fullId("a"), "Broke", { status: "failed" }));
  expect(eventsOf([...history, failure], pairer)).toMatchObject([{ isError: true, message: "Broke" }]);
});

test("a server-side thread keeps its conversation, order, definitions and usage", () => {
  const pairer = new ExchangePairer();
  const tool = { name: "lookup", input_schema: { type: "object" } };
  const next = (previous_message_id: string, id: string, time: number) =>
    pairer.request(anthropic.readRequest({ thread: { previous_message_id }, messages: [user(result(id))] }), {
      time,
    });
  pairer
    .request(anthropic.readRequest({ tools: [tool], messages: [] }), { time: 0 })
    .respond(readMessage({ id: "msg_1", ...assistant(call(fullId("a"))) }), { time: 10 });
  const usage = { input_tokens: 5, output_tokens: 7, cache_read_input_tokens: null };
  next("msg_1", fullId("a"), 20).respond(
    readMessage({ id: "msg_2", usage, ...assistant(call(fullId("b"))) }),
    { time: 30 },
  );
  expect(next("msg_2", fullId("b"), 45).events).toMatchObject([
    {
      conversation: fullId("a"),
      seq: 1,
      turn: "msg_2",
      durationMs: 15,
      toolVersion: toolVersionOf(tool),
      usage: { inputTokens: 5, outputTokens: 7 },
    },
  ]);
});

test("a toolset's member is not the custom tool of the same name", () => {
  const events = eventsOf([
    assistant({ ...call(fullId("a"), "click"), toolset_name: "browser" }),
    user(result(fullId("a"))),
  ]);
  expect(events[0]?.tool).toBe("browser.click");
});

test("a moving cache mark does not change an id", () => {
  const idWith = (content: unknown) =>
    eventsOf([{ role: "user", content }, assistant(call("c1")), user(result("c1"))])[0]?.id;
  expect(idWith([{ type: "text", text: "Hi", cache_control: { type: "ephemeral" } }])).toBe(idWith("Hi"));
  expect(idWith("Bye")).not.toBe(idWith("Hi"));
});

test("with ids reused at will, growing requests give each call once, as the last alone does", () => {
  const turns = fc.array(fc.array(fc.constantFrom("c1", "c2"), { minLength: 1, maxLength: 3 }), {
    maxLength: 6,
  });
  fc.assert(
    fc.property(turns, (ids) => {
      const history = ids.flatMap((turn) => [
        assistant(...turn.map((id) => call(id))),
        user(...turn.map((id) => result(id))),
      ]);
      const pairer = new Pairer();
      const exchanges = new ExchangePairer(pairer);
      const events = history.flatMap((_, index) => eventsOf(history.slice(0, index + 1), exchanges));
      const placeOf = ({ toolUseId, seq, alias }) => ({ toolUseId, seq, id: alias.id });
      expect(events.map(placeOf)).toEqual(eventsOf(history).map(placeOf));
      expect(new Set(events.map((event) => event.conversation)).size).toBe(Math.min(ids.length, 1));
      expect(new Set(events.map((event) => event.id)).size).toBe(ids.flat().length);
      expect(pairer.counts).toMatchObject({ unanswered: 0, orphanResults: 0 });
    }),
    { seed: 1 },
  );
});

test("server tools fail inside a successful response", () => {
  const message = assistant(
    { ...call(fullId("a", "srvtoolu"), "web_search"), type: "server_tool_use" },
    result(
      fullId("a", "srvtoolu"),
      { type: "web_search_tool_result_error", error_code: "unavailable" },
      { type: "web_search_tool_result" },
    ),
    { ...call(fullId("b", "mcptoolu"), "echo"), type: "mcp_tool_use" },
    result(fullId("b", "mcptoolu"), "Broke", { type: "mcp_tool_result", is_error: true }),
    call(fullId("c")),
  );
  expect(serverToolEvents(readMessage(message), { time: 0, conversation: "c", firstSeq: 4 })).toMatchObject([
    { id: fullId("a", "srvtoolu"), conversation: "c", seq: 4, isError: true, errorCode: "unavailable" },
    { id: fullId("b", "mcptoolu"), seq: 5, isError: true, message: "Broke" },
  ]);
});
