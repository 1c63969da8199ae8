import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { buildLibrary } from "./build-library";

await import("./generate-clients");
await buildLibrary();

rmSync("dist/cli", { recursive: true, force: true });
await build({
  entryPoints: { main: "lib/cli/main.ts", "sqlite-worker": "lib/store/db/sqlite/sqlite-worker.js" },
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
});

// Turbopack's output needs symlinks, which `npm pack` drops.
execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build", "--webpack"], {
  stdio: ["ignore", "ignore", "inherit"],
  env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1" },
});
