import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { expect } from "playwright/test";
import { freePort } from "./server";

/** The path of the `cockroach` program. */
export const COCKROACH = process.env.TOOLFAULT_TEST_COCKROACH;

const env = {
  ...process.env,
  COCKROACH_SKIP_ENABLING_DIAGNOSTIC_REPORTING: "true",
  COCKROACH_SKIP_UPDATE_CHECK: "true",
};

export async function rowsAt(url, text, values = []) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** Three nodes on loopback. */
export async function startCluster() {
  const folder = mkdtempSync(join(tmpdir(), "toolfault-cockroach-"));
  const addresses = [];
  while (addresses.length < 3) addresses.push(`127.0.0.1:${await freePort()}`);
  const run = (...args) => spawn(COCKROACH, [...args, "--insecure"], { env, cwd: folder, stdio: "ignore" });
  const nodes = addresses.map((address, index) => {
    const child = run(
      "start",
      `--listen-addr=${address}`,
      "--http-addr=127.0.0.1:0",
      `--store=node${index}`,
      `--join=${addresses}`,
    );
    const exited = once(child, "exit");
    return { url: `postgres://root@${address}/defaultdb`, kill: () => (child.kill("SIGKILL"), exited) };
  });
  return {
    nodes,
    async init() {
      const exitCode = async () => (await once(run("init", `--host=${addresses[0]}`), "exit"))[0];
      await expect.poll(exitCode, { timeout: 60_000 }).toBe(0);
    },
    /** Until then, the loss of one node is the loss of data. */
    async replicated() {
      const lacking =
        "SELECT range_id FROM crdb_internal.ranges_no_leases WHERE array_length(replicas, 1) < 3";
      await expect.poll(() => rowsAt(nodes[0].url, lacking), { timeout: 240_000 }).toEqual([]);
    },
    async stop() {
      await Promise.all(nodes.map(({ kill }) => kill()));
      rmSync(folder, { recursive: true });
    },
  };
}
