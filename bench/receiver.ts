import { spawn } from "node:child_process";
import { once } from "node:events";

const SOURCE = `require("http").createServer((q, r) => q.resume().on("end", () => r.end("{}")))
  .listen(0, "127.0.0.1", function () { console.log(this.address().port); })`;

/** A server that takes any batch. It is a process of its own, so that receiving is not counted. */
export async function startDiscardingReceiver(): Promise<{ url: string; stop(): void }> {
  const child = spawn(process.execPath, ["-e", SOURCE]);
  const [port] = await once(child.stdout, "data");
  return { url: `http://127.0.0.1:${String(port).trim()}`, stop: () => void child.kill() };
}
