import { ensureBrowser } from "./setup/browser.js";
import { ensureBuilt } from "./setup/build.js";
import { ensureInstalled } from "./setup/install.js";
import { node } from "./setup/run.js";

ensureInstalled();
ensureBuilt();
const hasBrowser = await ensureBrowser();

node("node_modules/vitest/vitest.mjs", "run");
if (hasBrowser) {
  node("node_modules/playwright/cli.js", "test");
} else {
  console.error("The browser tests DID NOT RUN: put Chromium or Chrome on PATH (apt-get install chromium).");
  if (process.env.CI) process.exit(1);
}
