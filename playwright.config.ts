import { defineConfig } from "playwright/test";
import { browserOnPath } from "./scripts/setup/browser.js";

export default defineConfig({
  testDir: "e2e",
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    viewport: { width: 1360, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: browserOnPath(), args: ["--disable-background-networking"] },
  },
});
