import { expect, test } from "vitest";
import { MINUTE } from "../core/durations";
import type { CallEvent } from "../core/event";
import { McpSession } from "./mcp-session";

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
