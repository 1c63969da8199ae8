import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "playwright/test";
import { serve } from "./server";

/** Sends batches from several senders until the server is gone, and gives the ids that it acknowledged. */
async function sendUntilDown(url, round, onReceipt) {
  const acknowledged = [];
  async function sender(name) {
    for (let batch = 0; ; batch++) {
      const events = Array.from({ length: 40 }, (_, seq) => ({
        id: `${round}-${name}-${batch}-${seq}`,
        tool: "lookup",
        conversation: `${round}-${batch}-${seq % 5}`,
        at: new Date().toISOString(),
        isError: seq % 4 === 0,
      }));
      const response = await fetch(`${url}/api/v1/events`, {
        method: "POST",
        body: JSON.stringify({ events }),
      }).catch(() => undefined);
      if (!response) return;
      expect(response.status).toBe(200);
      acknowledged.push(...events.map(({ id }) => id));
      onReceipt();
    }
  }
  await Promise.all(["a", "b", "c"].map(sender));
  return acknowledged;
}

async function interrupt(server, round, signal) {
  let sending;
  await new Promise((resolve) => (sending = sendUntilDown(server.url, round, resolve)));
  await sleep(23 * round);
  await server.kill(signal);
  return sending;
}

async function storedIn(data) {
  const server = await serve({ data });
  const read = (path) => fetch(`${server.url}/api/v1/${path}`);
  const lines = (await (await read("calls?format=jsonl")).text()).trimEnd().split("\n");
  const { tools } = await (await read("tools")).json();
  await server.stop();
  return { ids: lines.map((line) => JSON.parse(line).id), charted: tools[0].calls };
}

test("ten kills during ingest lose nothing that was acknowledged", async () => {
  test.setTimeout(240_000);
  const acknowledged = [];
  let data;
  for (let round = 0; round < 10; round++) {
    const server = await serve({ data });
    data = server.data;
    acknowledged.push(...(await interrupt(server, round, "SIGKILL")));
  }
  const { ids, charted } = await storedIn(data);
  const stored = new Set(ids);
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
  expect([stored.size, charted]).toEqual([ids.length, ids.length]);
});

test("SIGTERM answers every batch that it stores", async () => {
  const server = await serve();
  const acknowledged = await interrupt(server, 5, "SIGTERM");
  expect((await storedIn(server.data)).ids.sort()).toEqual(acknowledged.sort());
});
