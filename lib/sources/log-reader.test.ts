import { expect, test } from "vitest";
import type { CallEvent } from "../core/event";
import { assistant, call, fullId, result, user } from "../formats/testing/messages";
import { createPairers, LogReader } from "./log-reader";
import { jsonLines, transcriptCall } from "./testing/logs";

const FILE_TIME = "2032-01-01T00:00:00.000Z";

function read(records: unknown[]) {
  const events: (CallEvent & { project?: string })[] = [];
  const pairers = createPairers();
  const log = new LogReader(pairers, Date.parse(FILE_TIME), {
    event: (event, _line, project) => events.push({ ...event, project }),
    tools: () => {},
  });
  log.input.push(jsonLines(records));
  log.input.end();
  return { events, log, counts: pairers.pairer.counts };
}

test("a message split over lines is one turn, with its final usage", () => {
  const [ask, answer] = transcriptCall("a");
  const part = (id: string, output_tokens: number) => ({
    ...ask,
    message: { id: "msg_1", usage: { input_tokens: 1, output_tokens }, ...assistant(call(id)) },
  });
  const { events, counts } = read([part(fullId("a"), 2), part(fullId("b"), 90), answer]);
  expect(events).toMatchObject([
    { conversation: "s1", turn: "msg_1", usage: { outputTokens: 90 }, at: ask.timestamp },
  ]);
  expect(counts.unanswered).toBe(1);
});

test("a subagent's call counts once, in a conversation of its own", () => {
  const entries = transcriptCall("a");
  const progress = entries.map((message) => ({
    type: "progress",
    sessionId: "s1",
    data: { agentId: "x", message },
  }));
  const own = entries.map((entry) => ({ ...entry, isSidechain: true, agentId: "x" }));
  for (const records of [progress, own, [...progress, ...own]]) {
    expect(read(records).events).toMatchObject([{ conversation: "s1:x", parentConversation: "s1" }]);
  }
});

test("a result may come before its call", () => {
  const { events, counts } = read(transcriptCall("a").toReversed());
  expect(events).toHaveLength(1);
  expect(counts).toMatchObject({ unanswered: 0, orphanResults: 0 });
});

test("secrets are removed from inputs and messages", () => {
  const { events } = read([...transcriptCall("a", "Refused password=hunter22", { api_key: "hunter22" })]);
  expect(events[0]?.altered).toEqual(["/api_key"]);
  expect(JSON.stringify(events)).not.toContain("hunter22");
});

test("stream-json without times gets the file's, as an estimate", () => {
  const { events } = read([
    { type: "assistant", session_id: "s", message: assistant(call(fullId("a"))) },
    {
      type: "user",
      session_id: "s",
      message: user(result(fullId("a"), "Not today", { is_error: true })),
      tool_result_meta: [{ id: fullId("a"), non_execution_kind: "permission-rule" }],
    },
  ]);
  expect(events).toMatchObject([
    { at: FILE_TIME, atEstimated: true, source: "stream-json", class: "declined" },
  ]);
});

test("a time with no zone is reported, not guessed", () => {
  const { events, log } = read(
    transcriptCall("a").map((entry) => ({ ...entry, timestamp: "2025-01-02 03:04:05" })),
  );
  expect(events[0]?.atEstimated).toBe(true);
  expect(log.problems.badTimes).toMatchObject({
    line: 1,
    count: 2,
    cause: expect.stringContaining("no zone"),
  });
});

test("Chat Completions: reused ids, arguments that are not JSON, and the response's usage", () => {
  const ask = (text: string) => ({
    role: "assistant",
    content: null,
    tool_calls: [{ id: "c1", type: "function", function: { name: "lookup", arguments: text } }],
  });
  const answer = (content: string) => ({ role: "tool", tool_call_id: "c1", content });
  const history = [{ role: "user", content: "Hi" }, ask('{"id":1}'), answer("fine")];
  const response = {
    choices: [{ message: ask('{"id":'), finish_reason: "length" }],
    usage: { prompt_tokens: 10, completion_tokens: 3, prompt_tokens_details: { cached_tokens: 4 } },
  };
  const { events } = read([
    { request: { messages: history }, response },
    { messages: [...history, ask('{"id":'), answer("Error: invalid JSON")] },
  ]);
  expect(events).toMatchObject([
    { input: { id: 1 }, seq: 0, source: "openai-chat" },
    {
      input: '{"id":',
      conversation: events[0]?.conversation,
      isError: false,
      class: "truncated",
      usage: { inputTokens: 6, cacheReadTokens: 4 },
    },
  ]);
});

test("event files: bare events and batches, of which a bad event costs only itself", () => {
  const event = { id: "1", tool: "t", conversation: "c", isError: false, at: "2025-01-02t04:00:00+01:00" };
  const tools = [{ name: "t", input_schema: {} }];
  const { events, log } = read([
    event,
    { project: "shop", tools, events: [7, { ...event, message: 1 }, event] },
  ]);
  expect(events).toMatchObject([
    { at: "2025-01-02T03:00:00.000Z", project: undefined },
    { project: "shop", toolVersion: expect.any(String) },
  ]);
  expect(log.problems.badLines).toMatchObject({ line: 2, count: 2 });
});

test.each([
  [[], "empty"],
  [[{ hello: "world" }], "no format"],
  [[{ tools: [{ name: "t", inputSchema: {} }] }], "--tools"],
])("%j is skipped with a reason", (records, reason) =>
  expect(read(records).log.skipReason).toContain(reason),
);
