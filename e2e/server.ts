import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const BIN = join(import.meta.dirname, "../bin/toolfault.js");

/** The environment without the settings of whoever runs the tests. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("TOOLFAULT_")),
);

/** Runs a built command to its end. */
export function toolfault(args) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [BIN, ...args],
      { env: cleanEnv, maxBuffer: 2 ** 26 },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** Runs the built `toolfault serve` on a free port and a new database, until it prints `readyWhen`. */
export async function serve({
  args = [],
  env = {},
  readyWhen = /Data: /,
  data = mkdtempSync(join(tmpdir(), "toolfault-e2e-")),
} = {}) {
  const child = spawn(process.execPath, [BIN, "serve", "--port", "0", "--data", data, ...args], {
    env: { ...cleanEnv, ...env },
  });
  const exited = once(child, "exit");
  let output = "";
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => readyWhen.test((output += chunk)) && resolve(undefined));
    }
    exited.then(() => reject(new Error(`The server ended:\n${output}`)));
  });
  async function kill(signal) {
    child.kill(signal);
    await exited;
  }
  return {
    url: /running at (\S+)/.exec(output)[1],
    data,
    pid: child.pid,
    output: () => output,
    kill,
    async stop() {
      await kill("SIGTERM");
      rmSync(data, { recursive: true, force: true });
    },
  };
}

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
