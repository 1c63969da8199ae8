#!/usr/bin/env node
import { existsSync } from "node:fs";

const main = new URL("../dist/cli/main.js", import.meta.url);
if (!existsSync(main)) {
  console.error("toolfault is not built. Run `npm run build` in its folder.");
  process.exit(1);
}
await import(main.href);
