import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { request } from "node:http";
import { expect, test } from "playwright/test";
import { LIMITS } from "../lib/core/limits";
import { startRelay } from "../lib/store/testing/relay";
import { POSTGRES_URL, scratchPostgres } from "../lib/store/testing/scratch";
import { serve } from "./server";

async function sendOne({ url }, input = {}, signal = undefined) {
  const events = [
    {
      id: randomUUID(),
      tool: "lookup",
      conversation: "c",
      at: new Date().toISOString(),
      isError: false,
      input,
    },
  ];
  const response = await fetch(`${url}/api/v1/events`, {
    method: "POST",
    body: JSON.stringify({ events }),
    signal,
  });
  return {
    status: response.status,
    retryAfter: response.headers.get("retry-after"),
    ...(await response.json()),
  };
}

const askedToWait = (status) => ({ status, retryAfter: expect.stringMatching(/^\d+$/) });
const countStored = async ({ url }) => (await (await fetch(`${url}/api/v1/calls`)).json()).calls.length;

test("with the database down, senders are asked to wait, and it recovers", async ({ page }) => {
  test.skip(!POSTGRES_URL, "set TOOLFAULT_TEST_DATABASE_URL to run");
  const scratch = await scratchPostgres();
  const relay = await startRelay(scratch.location.url);
  const server = await serve({ env: { TOOLFAULT_DATABASE_URL: relay.url } });
  try {
    expect(await sendOne(server)).toMatchObject({ accepted: 1 });
    relay.cut();
    expect(await sendOne(server)).toMatchObject(askedToWait(503));
    expect((await fetch(`${server.url}/api/health`)).status).toBe(503);
    await page.goto(server.url);
    const retry = page.getByRole("button", { name: "Try again" });
    await expect(retry).toBeVisible();

    await relay.mend();
    expect(await sendOne(server)).toMatchObject({ accepted: 1 });
    expect(await countStored(server)).toBe(2);
    await retry.click();
    await expect(page.getByRole("link", { name: "lookup" })).toBeVisible();
  } finally {
    await server.stop();
    relay.cut();
    await scratch.remove();
  }
});

test("with the database hanging, senders are asked to wait before they give up, and it recovers", async () => {
  test.skip(!POSTGRES_URL, "set TOOLFAULT_TEST_DATABASE_URL to run");
  const scratch = await scratchPostgres();
  const relay = await startRelay(scratch.location.url);
  const server = await serve({ env: { TOOLFAULT_DATABASE_URL: relay.url } });
  const sendAsExporter = () => sendOne(server, {}, AbortSignal.timeout(10_000));
  try {
    relay.hang('insert into "calls"');
    const answers = await Promise.all(Array.from({ length: 20 }, sendAsExporter));
    for (const answer of answers) expect(answer).toMatchObject(askedToWait(503));
    relay.resume();
    expect(await sendAsExporter()).toMatchObject({ accepted: 1 });
  } finally {
    await server.stop();
    relay.cut();
    await scratch.remove();
  }
});

test("with no room to write, senders are asked to wait, and it recovers", async () => {
  test.skip(Boolean(spawnSync("prlimit", ["--version"]).error), "needs prlimit");
  const server = await serve();
  const limitFilesTo = (bytes) => execFileSync("prlimit", ["--pid", String(server.pid), `--fsize=${bytes}:`]);
  try {
    expect(await sendOne(server)).toMatchObject({ accepted: 1 });
    limitFilesTo(4096);
    expect(await sendOne(server, { text: "x".repeat(50_000) })).toMatchObject(askedToWait(503));
    limitFilesTo("unlimited");
    expect(await sendOne(server)).toMatchObject({ accepted: 1 });
    expect(await countStored(server)).toBe(2);
  } finally {
    await server.stop();
  }
});

/** Keeps a nearly whole body open until `signal` aborts. Refused, as when a probe held the last bytes, it starts over. */
function holdUpload(server, signal) {
  const upload = request(`${server.url}/api/v1/events`, { method: "POST", signal });
  upload.on("error", () => {});
  upload.on("response", () => {
    upload.destroy();
    holdUpload(server, signal);
  });
  upload.write(Buffer.alloc(LIMITS.bodyBytes - 1_000, " "));
}

test("a server full of bodies asks senders to wait, and recovers when they go", async () => {
  const server = await serve();
  const uploads = new AbortController();
  try {
    for (let count = 0; count < 4; count++) holdUpload(server, uploads.signal);
    const large = { text: "x".repeat(50_000) };
    await expect.poll(() => sendOne(server, large)).toMatchObject(askedToWait(429));
    uploads.abort();
    await expect.poll(() => sendOne(server, large)).toMatchObject({ accepted: 1 });
  } finally {
    uploads.abort();
    await server.stop();
  }
});
