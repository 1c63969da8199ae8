import { expect, test } from "vitest";
import { blameOf } from "../../core/classes";
import { classify } from "../../core/classify";
import { MINUTE } from "../../core/durations";
import type { CallEvent } from "../../core/event";
import { findRuns, isLoop } from "../../core/runs";
import { McpSession } from "./session";

function start() {
  const events: CallEvent[] = [];
  const clock = { now: 0 };
  const session = new McpSession(
    { record: (event) => events.push(event), define: ({ name }) => `${name} v1` },
    () => clock.now,
    "salt",
  );
  const call = (id: unknown, more = {}) =>
    session.fromClient({ id, method: "tools/call", params: { name: "lookup", ...more } });
  const answer = (id: unknown, result: object = { content: [] }) => session.fromServer({ id, result });
  return { session, events, clock, call, answer };
}

const FAILED = { isError: true, content: [{ type: "text", text: "No." }] };

test("ids are kept apart by direction and by type", () => {
  const { session, events, call, answer } = start();
  call(1);
  session.fromServer({ id: 1, method: "roots/list" });
  session.fromClient({ id: 1, result: {} });
  answer("1");
  expect(events).toEqual([]);
  answer(1, FAILED);
  expect(events).toMatchObject([{ isError: true, message: "No." }]);
});

test("definitions come from every page of a listing", () => {
  const { session, events, call, answer } = start();
  for (const name of ["lookup", "other"]) {
    session.fromClient({ id: name, method: "tools/list" });
    answer(name, { tools: [{ name, inputSchema: {} }] });
  }
  call(1);
  answer(1);
  expect(events).toMatchObject([{ toolVersion: "lookup v1" }]);
});

test("a call that needed more input counts once", () => {
  const { events, call, answer } = start();
  call(1);
  answer(1, { resultType: "input_required" });
  call(2, { inputResponses: {} });
  answer(2, { resultType: "complete", content: [] });
  expect(events).toMatchObject([{ isError: false }]);
});

test.each([
  [{ task: { taskId: "t" } }, "tasks/result", FAILED],
  [{ resultType: "task", taskId: "t" }, "tasks/get", { status: "completed", result: FAILED }],
])("a task ends with its result (%#)", (handle, method, last) => {
  const { session, events, call, answer } = start();
  call(1);
  answer(1, handle);
  session.fromClient({ id: 2, method: "tasks/get", params: { taskId: "t" } });
  answer(2, { status: "working" });
  expect(events).toEqual([]);
  session.fromClient({ id: 3, method, params: { taskId: "t" } });
  answer(3, last);
  expect(events).toMatchObject([{ isError: true, message: "No." }]);
});

test.each([
  [undefined, "cancelled"],
  ["Request timed out", "timeout"],
])("a cancellation for reason %s is %s, and a late answer adds nothing", (reason, failureClass) => {
  const { session, events, call, answer } = start();
  call(1);
  session.fromClient({ method: "notifications/cancelled", params: { requestId: 1, reason } });
  answer(1);
  expect(events).toMatchObject([{ class: failureClass }]);
});

test("calls sent together are one turn, and 30 idle minutes start a conversation", () => {
  const { events, clock, call, answer } = start();
  for (const [idle, ids] of [
    [0, [1, 2]],
    [29, [3]],
    [30, [4]],
  ] as const) {
    clock.now += idle * MINUTE;
    for (const id of ids) call(id);
    for (const id of ids) answer(id);
  }
  const placeOf = (id?: string) => events.findIndex((event) => event.id === id);
  expect(events.map(({ turn }) => placeOf(turn))).toEqual([0, 0, 2, 3]);
  expect(events.map(({ conversation }) => placeOf(conversation))).toEqual([0, 0, 0, 3]);
});

test.each([
  [70, false],
  [1_500, true],
])("three misses, each %i ms after the last one's answer, are a loop: %s", (gap, expected) => {
  const { events, clock, call, answer } = start();
  for (const id of [1, 2, 3]) {
    call(id);
    clock.now += 400;
    answer(id, FAILED);
    clock.now += gap;
  }
  expect(findRuns(events.map((event) => ({ ...event, class: classify(event) }))).some(isLoop)).toBe(expected);
});

const CAUSE = "No such file: a.txt";

test.each([
  { result: { isError: true, content: [{ type: "resource", resource: { uri: "log:1", text: CAUSE } }] } },
  { result: { isError: true, content: [], structuredContent: [{ reason: CAUSE }] } },
  { result: { isError: true, structuredContent: CAUSE } },
  { result: { ...FAILED, structuredContent: { reason: CAUSE } } },
  {
    result: { isError: true, content: [{ type: "text", text: CAUSE }], structuredContent: { reason: CAUSE } },
  },
  { error: { code: -32603, message: "Tool failed", data: { reason: CAUSE } } },
  { error: { code: -32000, data: CAUSE } },
])("an error's text is kept, once, wherever it is (%#)", (response) => {
  const { session, events, call } = start();
  call(1);
  session.fromServer({ id: 1, ...response });
  expect(events[0]!.message!.split(CAUSE)).toHaveLength(2);
});

test.each([
  [-32042, "This request requires more information.", "environment"],
  [-32022, "Unsupported protocol version", "environment"],
  [-32021, "Missing required client capability", "environment"],
  [-32700, "Parse error", "environment"],
  [-32600, "Invalid Request", "environment"],
  [-32601, "Method not found", "environment"],
  [-32602, "Invalid _meta envelope", "environment"],
  [-32602, "Output validation error: total is required", "tool"],
  [-32602, "Input validation error: path is required", "input"],
  [-32601, "Unknown tool: lookup", "input"],
  [-32600, "The date must be in the future", "input"],
])("error %i, %s, is blamed on the %s", (code, message, blame) => {
  const { session, events, call } = start();
  call(1);
  session.fromServer({ id: 1, error: { code, message } });
  expect(blameOf(classify(events[0]!)!)).toBe(blame);
});

type Started = ReturnType<typeof start>;
const notify = (method: string, state: object) => (started: Started) =>
  started.session.fromServer({ method, params: { taskId: "t", ...state } });
const request = (method: string, result: object) => (started: Started) => {
  started.session.fromClient({ id: method, method, params: { taskId: "t" } });
  started.answer(method, result);
};

test.each([
  [
    "a notification",
    [notify("notifications/tasks", { status: "completed", result: FAILED })],
    { message: "No." },
  ],
  ["a status alone", [notify("notifications/tasks/status", { status: "completed" })], { isError: false }],
  [
    "a status and then its result",
    [notify("notifications/tasks/status", { status: "failed" }), request("tasks/result", FAILED)],
    { message: "No." },
  ],
  ["a list", [request("tasks/list", { tasks: [{ taskId: "t", status: "failed" }] })], { isError: true }],
  ["an acknowledged cancellation", [request("tasks/cancel", {})], { class: "cancelled" }],
  [
    "the server's exit",
    [({ session }: Started) => session.end({ class: "unavailable" })],
    { class: "unavailable" },
  ],
])("a task that ends by %s is recorded once", (_title, steps, outcome) => {
  const started = start();
  started.call(1);
  started.answer(1, { resultType: "task", taskId: "t", status: "working" });
  started.clock.now += 50;
  for (const step of steps) step(started);
  started.clock.now += MINUTE;
  started.session.tick();
  expect(started.events).toMatchObject([{ ...outcome, durationMs: 50 }]);
  started.session.end({ class: "cancelled" });
  expect(started.events).toHaveLength(1);
});
