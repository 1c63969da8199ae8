import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export interface Started {
  url: string;
  pid: number;
  /** From the start of the process to its first healthy answer. */
  startMs: number;
  stop(): Promise<void>;
}

export async function startOnFreePort(
  commandFor: (port: number) => [string, ...string[]],
  healthPath: string,
  settings: Record<string, string> = {},
): Promise<Started> {
  const port = await freePort();
  const [url, [program, ...args], start] = [`http://127.0.0.1:${port}`, commandFor(port), performance.now()];
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TOOLFAULT|MLFLOW)_/.test(name));
  const env = { ...Object.fromEntries(inherited), ...settings } as NodeJS.ProcessEnv;
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  let errors = "";
  child.stderr.on("data", (text: Buffer) => (errors = `${errors}${text}`.slice(-2_000)));
  await once(child, "spawn");
  const exited = once(child, "exit");
  while (!(await fetch(url + healthPath).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`${program} ended:\n${errors}`);
    await sleep(20);
  }
  async function stop(): Promise<void> {
    child.kill();
    await exited;
  }
  return { url, pid: child.pid!, startMs: performance.now() - start, stop };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
