import { ensureBrowser } from "./setup/browser.js";
import { ensureBuilt } from "./setup/build.js";
import { ensureInstalled } from "./setup/install.js";
import { node } from "./setup/run.js";

ensureInstalled();
ensureBuilt();
ensureBrowser();

node("node_modules/vitest/vitest.mjs", "run");
node("node_modules/playwright/cli.js", "test");
