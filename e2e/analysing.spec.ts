import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, send, test } from "./fixtures";
import { serve } from "./server";

test("a page does not wait for a long analysis, and is drawn again when that ends", async ({ page }) => {
  const server = await serve();
  const db = new Sqlite(join(server.data, "toolfault.db"));
  try {
    await send(server, "slow", [{ isError: true, message: "No such order", input: { id: 1 } }]);
    // The job cannot be taken while this holds the write lock.
    db.exec(
      "REPLACE INTO jobs VALUES ('slow', 'analyse', 'lookup', 0, NULL, 0, NULL, NULL, 0, 0, 0); BEGIN IMMEDIATE",
    );
    await page.goto(`${server.url}/?project=slow`);
    const notice = page.getByText("More findings may appear");
    await expect(notice).toBeVisible();
    await expect(page.getByText("No such order")).toBeVisible();
    db.exec("ROLLBACK");
    await expect(notice).toBeHidden({ timeout: 30_000 });
  } finally {
    db.close();
    await page.close();
    await server.stop();
  }
});
