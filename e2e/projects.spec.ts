import { execSync } from "node:child_process";
import { tmpdir } from "node:os";
import { test as plain } from "playwright/test";
import { EXECUTE, span, traces } from "../lib/sources/testing/telemetry";
import { expect, send, test } from "./fixtures";
import { cleanEnv, serve } from "./server";

async function choose(page, item) {
  await page.getByRole("button", { name: /^Project:/ }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

plain(
  "a new server's pages lead to its first data, hold their project, and say when it is gone",
  async ({ context }) => {
    const server = await serve();
    const [home, settings] = [await context.newPage(), await context.newPage()];
    try {
      await home.goto(server.url);
      await settings.goto(`${server.url}/settings`);
      const command = await home
        .getByRole("region", { name: "Import logs" })
        .getByText("--watch")
        .innerText();
      expect(command).not.toContain("npx");
      const version = `${command.split(" import ")[0]} --version`;
      expect(execSync(version, { cwd: tmpdir(), env: cleanEnv, encoding: "utf8" })).toMatch(/^\d+\.\d+/);

      const now = `${Date.now()}000000`;
      await fetch(`${server.url}/v1/traces`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(traces(span(1, EXECUTE, { startTimeUnixNano: now, endTimeUnixNano: now }))),
      });
      await expect(home.getByRole("region", { name: "Failure rate" })).toBeVisible();
      await expect(home).toHaveURL(/project=/);
      const first = home.url();
      await send(server, "staging", [{}]);
      await home.reload();
      expect(home.url()).toBe(first);
      await settings.reload();
      await expect(settings.getByRole("button", { name: "Project: default" })).toBeVisible();
      await settings.getByRole("link", { name: "Overview" }).click();
      await expect(settings.getByRole("link", { name: "staging" })).toBeVisible();
      await send(server, "third", [{}]);
      await expect(settings.getByRole("link", { name: "third" })).toBeVisible();
    } finally {
      await server.stop();
    }
    await expect(home.getByRole("button", { name: "Offline" })).toBeVisible();
  },
);

test("a new project gets a key, and its secrets stay off other projects' pages", async ({ page }) => {
  await page.goto("/?project=demo");
  await choose(page, "New project");
  await page.getByLabel("Project name").fill("brand new");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL("/settings?project=brand+new");
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("first");
  await page.getByRole("button", { name: "Make a key" }).click();
  await expect(page.getByText(/tfk_\w{64}/)).toBeVisible();
  await choose(page, "demo");
  await expect(page.getByRole("button", { name: "Project: demo" })).toBeVisible();
  await expect(page.getByText(/tfk_\w{64}/)).toBeHidden();

  await choose(page, "brand new");
  await expect(page.getByRole("button", { name: "Project: brand new" })).toBeVisible();
  await page.getByRole("link", { name: "Alerts" }).click();
  await page.getByRole("button", { name: "Add a destination" }).click();
  await page.getByLabel(/^URL/).fill("http://127.0.0.1/hook");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText(/whsec_/)).toBeVisible();
  await choose(page, "demo");
  await expect(page.getByRole("button", { name: "Project: demo" })).toBeVisible();
  await expect(page.getByText(/whsec_/)).toBeHidden();
});

test("an older tab undoes no newer edit, and forms speak of their own fields", async ({ page, context }) => {
  const newer = await context.newPage();
  const rename = async (tab, name) => {
    await tab.getByRole("dialog").getByLabel(/^Name/).fill(name);
    await tab.getByRole("button", { name: "Save" }).click();
  };
  for (const tab of [page, newer]) await tab.goto("/alerts?project=tabs&live=false");
  await newer.getByRole("button", { name: "Edit" }).click();
  await rename(newer, "Renamed");
  await expect(newer.getByRole("dialog")).toBeHidden();
  await page.getByRole("button", { name: "Turn off" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "Turn on" })).toContainText("Renamed");
  await newer.getByRole("button", { name: "Edit" }).click();
  await rename(newer, "Stale");
  await expect(newer.getByRole("dialog")).toContainText("changed elsewhere");
  await expect(newer.getByRole("dialog").getByLabel(/^Name/)).toHaveValue("Renamed");

  await page.getByRole("button", { name: "Add a rule" }).click();
  await page.getByLabel("Percent of calls").fill("0");
  await page.getByLabel("Window, in minutes").fill("0");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText(
    "“Window, in minutes” must be a whole number from 1 to 10080. “Percent of calls” must be above 0 and at most 100.",
  );
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto("/settings?project=tabs");
  await page.getByLabel("Inputs of calls that worked").fill("9");
  await page.getByLabel("Calls", { exact: true }).fill("7");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("“Inputs of calls that worked” must not be more than “Calls”.")).toBeVisible();
});

test("a project of any name is erased, and no other with it", async ({ page, request, server }) => {
  const names = ["..", ".", "~..", "~x", "a/../b%2F?#\\"];
  for (const name of [...names, "x"]) await send(server, name, [{}]);
  for (const [index, name] of names.entries()) {
    await page.goto(`/settings?${new URLSearchParams({ project: name })}`);
    await page.getByLabel("Type the project’s name").fill(name);
    await page.getByRole("button", { name: "Erase the project" }).click();
    await expect(page).not.toHaveURL(/settings/);
    const left = (await (await request.get("/api/v1/projects")).json()).projects.map((each) => each.name);
    expect([...names, "x"].filter((each) => left.includes(each))).toEqual([...names.slice(index + 1), "x"]);
  }
});

test("a misspelt filter is named", async ({ page, request }) => {
  expect((await request.get("/api/v1/calls?project=demo&tol=x")).status()).toBe(400);
  await page.goto("/calls?project=demo&tol=x");
  await expect(page.getByText("There is no filter named “tol”")).toBeVisible();
});
