import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { defineTool } from "..";
import { asking, harness, throwing, toolThat, use } from "../testing/harness";
import { saying, startMessagesServer, type Step } from "../testing/messages-server";
import { requestProblems } from "./request-problems";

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
