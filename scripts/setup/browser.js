import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { attempt } from "./run.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

export function browserOnPath() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** The browser on PATH, else Playwright's download, else Debian's when root. */
export function ensureBrowser() {
  if (browserOnPath()) return;
  const download = ["node_modules/playwright/cli.js", "install", "--only-shell", "chromium"];
  if (attempt(process.execPath, download, { timeout: 180_000 })) return;
  if (process.getuid?.() === 0) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    attempt("apt-get", ["update", "-qq"], { env });
    if (attempt("apt-get", ["install", "-y", "-qq", "chromium"], { env })) return;
  }
  console.error("The browser tests need Chromium or Chrome. Install one so that it is on PATH.");
  process.exit(1);
}
