import { setTimeout as sleep } from "node:timers/promises";
import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { requestProblems } from "../../formats/anthropic/request-problems";
import { asking, fullId, harness, throwing, toolThat, use } from "../testing/harness";
import { saying, startMessagesServer, type Step } from "../testing/messages-server";
import { defineTool } from "..";

const params = {
  model: "claude-sonnet-5-6",
  max_tokens: 100,
  messages: [{ role: "user" as const, content: "Hi" }],
};
const page = defineTool({
  name: "page",
  strict: true,
  inputSchema: z.object({ size: z.int().max(50) }),
  run: ({ size }) => `${size} rows`,
});

async function clientPlaying(...script: Step[]) {
  const { baseURL, requests } = await startMessagesServer(script);
  return { client: new Anthropic({ baseURL, apiKey: "fake" }), requests };
}

describe.each([false, true])("the loop, with stream: %s", (stream) => {
  test("goes through a pause, API errors, a mistake and a cut-off message", async () => {
    const { client, requests } = await clientPlaying(
      { content: [{ type: "text", text: "Searching." }], stop_reason: "pause_turn" },
      429,
      529,
      asking(use("page", { size: 100 })),
      { content: [use("page", { size: 5 })], stop_reason: "max_tokens" },
      asking(use("page", { size: 50 }, "toolu_twice"), use("page", { size: 50 }, "toolu_twice")),
      saying("Done."),
    );
    const { conversation, events } = await harness([page]);
    const pieces: string[] = [];
    const result = await conversation.run(
      client,
      params,
      stream ? { onText: (text) => pieces.push(text) } : {},
    );

    expect(result).toMatchObject({ text: "Done.", turns: 5, stoppedBy: "model" });
    expect(pieces.join("")).toBe(stream ? "Searching.Done." : "");
    expect(requests[1]!.messages.map(({ role }) => role)).toEqual(["user", "assistant"]);
    expect(requests.flatMap(({ messages }) => requestProblems(messages))).toEqual([]);
    expect(await events()).toMatchObject([
      { class: "invalid_input", model: params.model, usage: { inputTokens: 100, outputTokens: 20 } },
      { class: "truncated" },
      { isError: false },
    ]);
  });

  test("stops at the turn limit with every call answered", async () => {
    const { client } = await clientPlaying(...[1, 2, 3].map((size) => asking(use("page", { size }))));
    const { conversation } = await harness([page]);
    const { stoppedBy, messages } = await conversation.run(client, { ...params, stream }, { maxTurns: 2 });
    expect(stoppedBy).toBe("max_turns");
    expect(messages.at(-1)).toMatchObject({ role: "user", content: [{ content: "2 rows" }] });
  });

  test("throws the SDK's own error, and records no failure for it", async () => {
    const { client } = await clientPlaying(429, 429, 429);
    const { conversation, events } = await harness([page]);
    await expect(conversation.run(client, { ...params, stream })).rejects.toBeInstanceOf(
      Anthropic.RateLimitError,
    );
    expect(await events()).toEqual([]);
  });
});

test("a strict tool is sent without its bounds, and recorded with them", async () => {
  const { client, requests } = await clientPlaying(asking(use("page", { size: 1 })), saying("Done."));
  const { conversation, events, receiver } = await harness([page]);
  await conversation.run(client, params);
  await events();
  expect(requests[0]!.tools).toEqual([
    {
      name: "page",
      strict: true,
      input_schema: {
        type: "object",
        properties: { size: { type: "integer", description: "(maximum: 50)" } },
        required: ["size"],
        additionalProperties: false,
      },
    },
  ]);
  expect(receiver.batches[0]!.tools).toMatchObject([
    { input_schema: { properties: { size: { maximum: 50 } } } },
  ]);
});

test("the SDK's tool runner gets our messages and our cap, and with the middleware each call counts once", async () => {
  const failing = () => asking(use("lookup"), use("lookup"));
  const { baseURL, requests } = await startMessagesServer([
    asking(use("page", { size: 99 }), use("invented")),
    failing(),
    failing(),
    failing(),
    saying("Sorry."),
  ]);
  const run = vi.fn(throwing(new Error("password=hunter2pass")));
  const { conversation, dispatcher, events } = await harness([
    page,
    toolThat(run, { cap: { stopAfter: 2 } }),
  ]);
  const client = new Anthropic({ baseURL, apiKey: "fake", middleware: [dispatcher.middleware()] });
  await client.beta.messages.toolRunner({ ...params, tools: conversation.runnerTools() });

  expect(requests[1]!.messages.at(-1)!.content[0]).toMatchObject({
    is_error: true,
    content: expect.stringMatching(/^Invalid input: `size`/),
  });
  expect(JSON.stringify(requests)).not.toContain("hunter2pass");
  expect(run).toHaveBeenCalledTimes(4);
  const recorded = await events();
  expect(dispatcher.stats().recorded).toBe(8);
  expect(recorded.filter((event) => event.class === "blocked")).toHaveLength(2);
  for (const event of recorded) expect(event).toMatchObject({ conversation: "ticket", model: params.model });
});

describe.each([false, true])("the loop, with stream: %s, on the beta API", (stream) => {
  test("neither runs nor sends back what came before a fallback", async () => {
    const fallback = { type: "fallback", from: { model: "a" }, to: { model: "b" } };
    const thinking = { type: "thinking", thinking: "Hm.", signature: "s" };
    const said = { type: "text", text: "Let me see." };
    const after = use("page", { size: 2 });
    const { client, requests } = await clientPlaying(
      asking(thinking, said, use("page", { size: 1 }), fallback, thinking, after),
      saying("Done."),
    );
    const { conversation, events } = await harness([page]);
    await conversation.run(client.beta, { ...params, stream });
    expect(requests[1]!.messages.slice(1)).toMatchObject([
      { content: [said, fallback, thinking, after] },
      { content: [{ content: "2 rows" }] },
    ]);
    expect(await events()).toHaveLength(1);
  });

  test("stops once the model has ignored the cap", async () => {
    const { client } = await clientPlaying(
      ...Array.from({ length: 20 }, () => asking(use("page", { size: 99 }))),
    );
    const { conversation } = await harness([page]);
    const { stoppedBy, turns, messages } = await conversation.run(client.beta, { ...params, stream });
    expect([stoppedBy, turns, requestProblems(messages)]).toEqual(["cap", 7, []]);
  });

  test("hands back the call of a tool that only the request has", async () => {
    const theirs = use("bash", { command: "ls" });
    const { client } = await clientPlaying(asking(theirs, use("page", { size: 1 }), use("invented")));
    const { conversation, events } = await harness([page]);
    const tools = [{ type: "bash_20250124" as const, name: "bash" as const }];
    const { stoppedBy, pending, messages } = await conversation.run(client.beta, {
      ...params,
      tools,
      stream,
    });
    expect([stoppedBy, pending]).toEqual(["client_tool", [theirs]]);
    const answer = {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: theirs.id, content: "a.txt" }],
    };
    expect(requestProblems([...messages, answer])).toEqual([]);
    expect((await events()).map(({ tool }) => tool)).toEqual(["page", "invented"]);
  });

  test("keeps the history valid when an id comes again in a later turn", async () => {
    const call = use("lookup", {}, fullId());
    const { client, requests } = await clientPlaying(asking(call), asking(call), saying("Done."));
    const run = vi.fn(() => "Paid.");
    await (await harness([toolThat(run)])).conversation.run(client.beta, { ...params, stream });
    expect(run).toHaveBeenCalledTimes(1);
    expect(requestProblems(requests[2]!.messages)).toEqual([]);
  });
});

describe.each(["stable", "beta"])("on the %s API", (api) => {
  test.each(['{"text": "a "quoted" word"}', '{"text": "two\nlines"}', '{"text": "a", "more": tru', "[1]"])(
    "the streamed input %j is refused and recorded, and the loop goes on",
    async (json) => {
      const { client, requests } = await clientPlaying(
        asking({ ...use("lookup"), json }, use("lookup", { text: "fine" }), { ...use("lookup"), json: "" }),
        saying("Done."),
      );
      const { conversation, events } = await harness([toolThat((input) => input)]);
      const streamed = { ...params, stream: true };
      const result = await (api === "beta"
        ? conversation.run(client.beta, streamed)
        : conversation.run(client, streamed));
      expect(result.text).toBe("Done.");
      expect(requests[1]!.messages.at(-1)!.content).toMatchObject([
        { is_error: true, content: expect.stringContaining("valid JSON") },
        { content: '{"text":"fine"}' },
        { content: "{}" },
      ]);
      expect(await events()).toMatchObject([{ class: "invalid_input", detail: json }, {}, {}]);
    },
  );
});

test.each([false, true])(
  "calls that the runner starts one by one are one turn (middleware: %s)",
  async (hasMiddleware) => {
    const failing = () =>
      asking(...Array.from({ length: 7 }, (_, index) => use("lookup", {}, `call_${index}`)));
    const { baseURL } = await startMessagesServer([failing(), failing(), failing(), saying("Sorry.")]);
    const run = vi.fn(throwing(new Error("No.")));
    const { conversation, dispatcher, events } = await harness([toolThat(run, { cap: { stopAfter: 2 } })]);
    const client = new Anthropic({
      baseURL,
      apiKey: "fake",
      middleware: hasMiddleware ? [dispatcher.middleware()] : [],
    });
    const tools = conversation.runnerTools().map((tool) => ({ ...tool }));
    for await (const stream of client.beta.messages.toolRunner({
      ...params,
      tools,
      stream: true,
      runToolsEagerly: true,
    })) {
      // The runner starts a call only when its reader has got that far.
      for await (const event of stream) if (event.type === "content_block_stop") await sleep(2);
    }
    expect(run).toHaveBeenCalledTimes(14);
    const recorded = await events();
    expect(recorded).toHaveLength(21);
    expect(new Set(recorded.map(({ turn }) => turn)).size).toBe(3);
  },
);
