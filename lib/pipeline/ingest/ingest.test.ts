import { sql } from "kysely";
import { expect, it } from "vitest";
import { HOUR, MINUTE } from "../../core/durations";
import { toolVersionOf } from "../../core/ids";
import { LIMITS } from "../../core/limits";
import { callDetail } from "../../store/queries/call-detail";
import { droppedEvents } from "../../store/queries/dropped-events";
import { listCalls } from "../../store/queries/list-calls";
import { listGroups } from "../../store/queries/list-groups";
import { listTools } from "../../store/queries/list-tools";
import { onEachEngine } from "../../store/testing/engines";
import { failure, NOW, projectIn, success } from "../../store/testing/events";
import { setTriage } from "../../store/triage";
import { query } from "../../store/testing/query";

const searchTool = (maximum) => ({
  name: "search",
  input_schema: { type: "object", properties: { limit: { type: "integer", maximum } } },
});

onEachEngine("ingest", (store) => {
  const stored = async (filter) => (await listCalls(store.db, filter)).calls.map(({ call }) => call);

  it("gives back every field of an event", async () => {
    const { send, filter } = projectIn(store.db);
    const event = failure({
      errorCode: "E_BAD",
      httpStatus: 422,
      requestId: "req-1",
      detail: "at run (tool.ts:1)",
      input: { z: [1.5, null], a: "é" },
      altered: ["/a"],
      toolUseId: "toolu_1",
      toolVersion: "v1",
      turn: "m1",
      seq: 0,
      stopReason: "tool_use",
      model: "m",
      usage: { inputTokens: 10, outputTokens: 2, cacheReadTokens: 5, cacheWriteTokens: 0 },
      durationMs: 12,
      attempts: 2,
      parentConversation: "p",
      release: "1.0",
      environment: "prod",
      traceId: "t",
      source: "test",
      atEstimated: true,
    });
    await send([event]);
    const [call] = await stored(filter());
    expect(call).toEqual(event);
    expect(Object.keys(call.input)).toEqual(["z", "a"]);
  });

  it("keeps the first of two equal reports of a call, within a batch and across batches", async () => {
    const { send, filter } = projectIn(store.db);
    const first = failure({ id: "same", message: "first" });
    expect(await send([first, { ...first, message: "second" }])).toEqual({
      accepted: 1,
      duplicates: 1,
      rejected: [],
    });
    expect(await send([{ ...first, conversation: "resumed" }])).toEqual({
      accepted: 0,
      duplicates: 1,
      rejected: [],
    });
    expect(await stored(filter())).toEqual([first]);
    expect(await listTools(store.db, filter())).toMatchObject([{ calls: 1, failures: 1 }]);
  });

  it("keeps the good events of a batch and names each bad one", async () => {
    const { send } = projectIn(store.db);
    const receipt = await send([
      success(),
      null,
      { ...success(), at: "2026-02-30T00:00:00Z" },
      { ...success(), tool: undefined },
      success({ conversation: "x".repeat(LIMITS.nameLength + 1) }),
      { ...success(), model: null, surprise: 1 },
    ]);
    expect(receipt.accepted).toBe(2);
    expect(receipt.rejected).toEqual([
      { index: 1, reason: "an event must be an object" },
      { index: 2, reason: expect.stringContaining("at: must be an RFC 3339 time") },
      { index: 3, reason: "tool: is missing" },
      { index: 4, reason: "conversation: must be at most 256 characters" },
    ]);
  });

  it("loses nothing else to NUL, a lone surrogate or a __proto__ key", async () => {
    const { send, filter } = projectIn(store.db);
    const input = JSON.parse(
      '{"__proto__": {"admin": true}, "a\\u0000b": "x\\u0000y", "half": "\\ud83d!", "kept": "😀"}',
    );
    await send([failure({ tool: "odd\0tool", turn: "\udc00", message: "bad \0 \ud800 end", input })]);
    const [call] = await stored(filter());
    expect(call).toMatchObject({ tool: "odd\uFFFDtool", message: "bad \uFFFD \uFFFD end" });
    expect(JSON.stringify(call.input)).toBe(
      '{"__proto__":{"admin":true},"a\uFFFDb":"x\uFFFDy","half":"\uFFFD!","kept":"😀"}',
    );
    expect({}.admin).toBeUndefined();
  });

  it("stores names of the greatest length in characters that do not compress", async () => {
    const { send } = projectIn(store.db);
    const name = (seed) =>
      Array.from({ length: LIMITS.nameLength }, (_, i) =>
        String.fromCharCode(0x4e00 + ((i * i * seed + i) % 20_000)),
      ).join("");
    expect(
      (await send([failure({ id: name(7), tool: name(11), conversation: name(13), model: name(17) })]))
        .accepted,
    ).toBe(1);
  });

  it("redacts on arrival and keeps nothing of a success's result", async () => {
    const { send, project } = projectIn(store.db);
    await send([
      failure({
        message: "cannot reach postgres://app:hunter2secret@db/x",
        input: { password: "hunter2secret" },
      }),
      success({ message: "hunter2secret" }),
    ]);
    const rows = await query(store.db, sql`SELECT * FROM calls WHERE project = ${project}`);
    expect(rows).toHaveLength(2);
    expect(JSON.stringify(rows)).not.toContain("hunter2secret");
  });

  it("reads an unknown class as unknown, and derives a missing one", async () => {
    const { send, filter } = projectIn(store.db);
    await send([
      { ...failure(), class: "novel" },
      failure({ class: undefined, httpStatus: 429, message: "no" }),
    ]);
    expect((await stored(filter())).map((call) => call.class)).toEqual(["rate_limited", "unknown"]);
  });

  it("lets a schema violation settle a class that the rules leave open, but never an outage", async () => {
    const { send, filter } = projectIn(store.db);
    const input = { limit: 500 };
    await send(
      [failure({ class: undefined, message: "Zorp 17.", input }), failure({ class: "unavailable", input })],
      { tools: [searchTool(100)] },
    );
    expect((await stored(filter())).map((call) => call.class)).toEqual(["unavailable", "invalid_input"]);
    expect(await listTools(store.db, filter())).toMatchObject([{ faults: 2, schemaErrors: 1 }]);
  });

  it("applies a late definition to stored calls, also under an MCP prefix", async () => {
    const { send, filter } = projectIn(store.db);
    await send([
      failure({ tool: "mcp__docs__search", class: undefined, message: "Zorp 17.", input: { limit: 500 } }),
    ]);
    expect(await listTools(store.db, filter())).toMatchObject([{ schemaErrors: 0, blames: { unknown: 1 } }]);
    await send([], { tools: [searchTool(100)] });
    expect(await listTools(store.db, filter())).toMatchObject([
      { calls: 1, schemaErrors: 1, blames: { unknown: 0, input: 1 } },
    ]);
  });

  it("classifies a call by the version in use at its time, whichever arrived first", async () => {
    const { send, project } = projectIn(store.db);
    const [strict, loose] = [searchTool(100), searchTool(1000)];
    const events = [
      success({ toolVersion: toolVersionOf(strict) }),
      failure({ input: { limit: 500 } }),
      success({ toolVersion: toolVersionOf(loose) }),
      failure({ input: { limit: 500 } }),
    ];
    await send([events[2]], { tools: [loose] });
    await send([events[1], events[3]]);
    await send([events[0]], { tools: [strict] });
    expect((await callDetail(store.db, project, events[1].id)).violations).toMatchObject([
      { cause: "out_of_range", path: "/limit" },
    ]);
    expect((await callDetail(store.db, project, events[3].id)).violations).toEqual([]);
  });

  it("names a bad definition and keeps the events", async () => {
    const { send } = projectIn(store.db);
    const deep = JSON.parse(`${'{"not":'.repeat(20_000)}{}${"}".repeat(20_000)}`);
    const receipt = await send([success()], { tools: [{ name: "a" }, { name: "b", input_schema: deep }] });
    expect(receipt).toMatchObject({
      accepted: 1,
      rejectedTools: [{ index: 0 }, { index: 1, reason: "input_schema: is nested too deeply" }],
    });
  });

  it("counts a repeated report of drops once", async () => {
    const { send, filter } = projectIn(store.db);
    for (const [sender, queue_full] of [
      ["a", 3],
      ["a", 5],
      ["a", 3],
      ["b", 1],
    ])
      await send([], { dropped: { sender, reasons: { queue_full } } });
    expect(await droppedEvents(store.db, filter())).toEqual([{ reason: "queue_full", events: 6 }]);
  });

  it("counts tools past the limit as (other), and keeps their names", async () => {
    const { send, filter } = projectIn(store.db);
    await send(
      Array.from({ length: LIMITS.toolsPerProject + 3 }, (_, index) => success({ tool: `t${index}` })),
    );
    await send([success({ tool: "t0" }), success({ tool: "late" })]);
    const tools = await listTools(store.db, filter());
    expect(tools).toHaveLength(LIMITS.toolsPerProject + 1);
    expect(tools.slice(0, 2)).toMatchObject([
      { name: "(other)", calls: 4 },
      { name: "t0", calls: 2 },
    ]);
    expect(await stored(filter({ tool: "late" }))).toMatchObject([{ tool: "late" }]);
    await send(["a", "b", "c"].map((tool) => failure({ tool })));
    expect((await listTools(store.db, filter({ tool: "(other)" })))[0]).toMatchObject({
      faults: 3,
      loops: 0,
    });
  });

  it("refuses a call from the future, and lets no clock that is ahead reopen a group", async () => {
    const { send, filter, project } = projectIn(store.db);
    const ahead = (ms) => failure({ at: new Date(NOW + ms).toISOString() });
    const receipt = await send([failure({ at: "2099-01-01T00:00:00Z" }), ahead(3 * HOUR), ahead(MINUTE)]);
    expect(receipt).toMatchObject({
      accepted: 2,
      rejected: [{ index: 0, reason: expect.stringContaining("future") }],
    });
    expect((await stored(filter()))[1]).toMatchObject({ at: new Date(NOW).toISOString(), atEstimated: true });
    const [{ id }] = (await listGroups(store.db, filter())).groups;
    await setTriage(store.db, { project, id, kind: "group" }, "resolved", NOW);
    expect((await listGroups(store.db, filter())).groups).toMatchObject([{ state: "resolved" }]);
  });

  it("leaves blocked calls out of the failure rate, under any filter", async () => {
    const { send, filter } = projectIn(store.db);
    await send(Array.from({ length: 100 }, (_, index) => failure(index < 5 ? {} : { class: "blocked" })));
    for (const params of [{}, { conversation: "c1" }, { blame: "input" }])
      expect(await listTools(store.db, filter(params))).toMatchObject([
        { calls: 100, blocked: 95, failureRate: 1 },
      ]);
  });

  it("loses and doubles nothing when overlapping batches arrive at once", async () => {
    const { send, filter } = projectIn(store.db);
    const events = Array.from({ length: 300 }, (_, index) =>
      (index % 3 ? failure : success)({ conversation: `c${index % 7}` }),
    );
    const receipts = await Promise.all(
      [0, 1, 2, 3, 4, 5].map((part) => send(events.slice(part * 40, part * 40 + 100).reverse())),
    );
    expect(receipts.reduce((sum, { accepted }) => sum + accepted, 0)).toBe(300);
    const alone = projectIn(store.db);
    await alone.send(events);
    expect(await listTools(store.db, filter())).toEqual(await listTools(store.db, alone.filter()));
  });
});
