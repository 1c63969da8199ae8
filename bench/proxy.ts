// A round trip through the MCP proxy, beside one through a bare pipe relay: npm run bench -- proxy
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { startDiscardingReceiver } from "./receiver";

const CALLS = 5_000;
const RUN = 100;

const SERVER = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, params } = JSON.parse(line);
  const content = [{ type: "text", text: "a line of a file\\n".repeat(params.arguments.lines) }];
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { content, isError: id % 20 === 0 } }));
})`;
const BARE_RELAY = `const child = require("child_process").spawn(process.execPath, ["-e", process.argv[1]]);
  process.stdin.pipe(child.stdin);
  child.stdout.pipe(process.stdout);`;

function connect(args: string[]) {
  const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout);
  let id = 0;
  return {
    async roundTripMs(lines: number): Promise<number> {
      const params = { name: "read_file", arguments: { path: "/data/notes.txt", lines } };
      const start = performance.now();
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method: "tools/call", params })}\n`);
      await once(answers, "line");
      return performance.now() - start;
    },
    close: () => (child.stdin.end(), once(child, "exit")),
  };
}

const quantile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.floor(times.length * share)]!;

const spool = await mkdtemp(join(tmpdir(), "toolfault-bench-"));
const { url, stop } = await startDiscardingReceiver();
const cli = ["--import", "tsx", join(import.meta.dirname, "../lib/cli/main.ts")];
const bare = connect(["-e", BARE_RELAY, SERVER]);
const proxy = connect([
  ...cli,
  "proxy",
  "--url",
  url,
  "--spool",
  spool,
  "--",
  process.execPath,
  "-e",
  SERVER,
]);

for (const [title, lines] of [
  ["1 KB results", 60],
  ["100 KB results", 6_000],
] as const) {
  const times = { bare: [] as number[], proxy: [] as number[] };
  // In turns, so that the machine's load weighs on both alike; in runs, so that a call waits for the last one's recording.
  for (let done = 0; done < CALLS; done += RUN) {
    for (let call = 0; call < RUN; call++) times.bare.push(await bare.roundTripMs(lines));
    for (let call = 0; call < RUN; call++) times.proxy.push(await proxy.roundTripMs(lines));
  }
  console.log(title);
  for (const [name, share] of [
    ["median", 0.5],
    ["p99", 0.99],
  ] as const) {
    const [before, after] = [quantile(times.bare, share), quantile(times.proxy, share)];
    console.log(
      `  ${name.padEnd(8)}bare relay ${before.toFixed(2)} ms, proxy ${after.toFixed(2)} ms: ${(after - before).toFixed(2)} ms more`,
    );
  }
}
await Promise.all([bare.close(), proxy.close()]);
stop();
await rm(spool, { recursive: true });
