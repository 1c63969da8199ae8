import { expect, send, test } from "./fixtures";

test("retention deletes old calls, and erasing removes the project", async ({ page, request, server }) => {
  page.on("dialog", (dialog) => dialog.accept());
  const read = async (list) => (await (await request.get(`/api/v1/${list}?project=kept`)).json())[list];
  await send(server, "kept", [{ tool: "old", at: "2024-01-01T10:00:00Z" }, { tool: "recent" }]);

  await page.goto("/settings?project=kept");
  await page.getByLabel("Calls", { exact: true }).fill("30");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Older data is deleted")).toBeVisible();
  await expect.poll(() => read("calls"), { timeout: 60_000 }).toMatchObject([{ tool: "recent" }]);
  expect(await read("tools")).toHaveLength(2);

  const erase = page.getByRole("button", { name: "Erase the project" });
  await expect(erase).toBeDisabled();
  await page.getByLabel("Type the project’s name").fill("kept");
  await erase.click();
  await expect(page).toHaveURL(/\/\?project=(?!kept)/);
  expect(await read("projects")).not.toContainEqual(expect.objectContaining({ name: "kept" }));
});
