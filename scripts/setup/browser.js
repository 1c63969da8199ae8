import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";
import { attempt } from "./run.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

export function browserOnPath() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Uses the browser on PATH, else downloads Playwright's, else offers root Debian's. False if there is still none. */
export async function ensureBrowser() {
  if (browserOnPath()) return true;
  const download = ["node_modules/playwright/cli.js", "install", "--only-shell", "chromium"];
  if (attempt(process.execPath, download, { timeout: 180_000 })) return true;
  if (process.getuid?.() !== 0 || !(await mayInstall())) return false;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  attempt("apt-get", ["update", "-qq"], { env });
  return attempt("apt-get", ["install", "-y", "-qq", "chromium"], { env });
}

async function mayInstall() {
  if (process.env.CI) return true;
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question("The browser tests need Chromium. Install it with apt-get? [y/N] ");
  terminal.close();
  return /^y/i.test(answer);
}
