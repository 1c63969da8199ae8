// Serves demo data with hot reload. Next.js reloads the pages, and the server restarts when its own code changes.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { context } from "esbuild";
import { CLI_BUILD } from "./build";

const FOLDER = "dist/dev";

let server: ChildProcess | undefined;

async function stopServer(): Promise<void> {
  // A drain would wait for the browser's hot-reload socket, and the data is thrown away in any case.
  if (server?.kill("SIGKILL")) await once(server, "exit");
}

async function restartServer(): Promise<void> {
  // The demo runs on the first start only, or each restart would add another week of calls.
  const demo = server ? [] : ["--demo"];
  await stopServer();
  const args = ["serve", "--data", `${FOLDER}/data`, ...demo, ...process.argv.slice(2)];
  server = spawn(process.execPath, ["--enable-source-maps", `${FOLDER}/main.js`, ...args], {
    stdio: "inherit",
  });
}

rmSync(FOLDER, { recursive: true, force: true });
const bundler = await context({
  ...CLI_BUILD,
  outdir: FOLDER,
  sourcemap: true,
  define: { ...CLI_BUILD.define, "process.env.TOOLFAULT_DEV": '"1"' },
  plugins: [
    {
      name: "restart",
      setup: (build) => build.onEnd(({ errors }) => (errors.length === 0 ? restartServer() : undefined)),
    },
  ],
});
await bundler.watch();

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stopServer().then(() => process.exit()));
