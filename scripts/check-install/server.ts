import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import spawn from "cross-spawn";
import { ENV, run } from "./run";

/** The main job, through the installed command: serve, import, find the field, show it, and back it up. */
export async function checkServer(project: string, events: string): Promise<void> {
  const toolfault = join(project, "node_modules/.bin/toolfault");
  const server = spawn(toolfault, ["serve", "--port", "0", "--data", "data"], {
    cwd: project,
    env: ENV,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  try {
    const url = await urlIn(server.stdout!);
    run(project, toolfault, "import", events, "--url", url);
    const { findings } = JSON.parse(run(project, toolfault, "findings", "--json", "--url", url));
    assert.equal(findings.length, 1);
    const { tool, path, cause, failures } = findings[0];
    assert.deepEqual([tool, path, cause, failures], ["search", "/limit", "out_of_range", 2]);

    const page = await textAt(`${url}/findings?project=default`);
    assert.match(page, /limit/);
    const assets = new Set(page.match(/\/_next\/static\/[^"\\]+\.(css|js)/g));
    assert.ok(assets.size > 0, "The page names no script or style.");
    for (const asset of assets) await textAt(url + asset);

    assert.match(run(project, toolfault, "backup", "backup.db", "--data", "data"), /^Backed up 4 calls/);
  } finally {
    server.kill();
    await exited;
  }
}

async function urlIn(output: Readable): Promise<string> {
  for await (const line of createInterface(output)) {
    const url = /running at (\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error("The server did not start.");
}

async function textAt(url: string): Promise<string> {
  const response = await fetch(url);
  assert.equal(response.status, 200, url);
  return response.text();
}
