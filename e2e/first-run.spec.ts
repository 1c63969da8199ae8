import { createDispatcher, defineTool, ToolFailure } from "../dist/library/index.js";
import { expect, send, test } from "./fixtures";

test("a failure in the dispatcher shows on the page with its input and class", async ({ page, server }) => {
  const getCustomer = defineTool({
    name: "get_customer",
    inputSchema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
    run() {
      throw new ToolFailure("not_found", "No customer has that id.");
    },
  });
  const dispatcher = createDispatcher({ tools: [getCustomer], project: "dispatched", url: server.url });
  const reply = await dispatcher.conversation("ticket-1").dispatch({
    id: "msg_1",
    stop_reason: "tool_use",
    content: [{ type: "tool_use", id: "toolu_1", name: "get_customer", input: { id: "CUS-404" } }],
  });
  await dispatcher.close();
  expect(reply.content[0]).toMatchObject({ tool_use_id: "toolu_1", is_error: true });

  await page.goto("/failures?project=dispatched");
  const row = page.getByRole("main").getByRole("listitem");
  await expect(row).toContainText(["get_customer"]);
  await expect(row).toContainText("not_found");
  await expect(row).toContainText("CUS-404");
  await row.getByRole("link").click();
  await expect(page.getByRole("dialog")).toContainText("No customer has that id.");
});

test("an empty project says how to send data, and shows it when it comes", async ({ page, server }) => {
  await page.goto("/?project=empty");
  await expect(page.getByRole("heading", { name: "No data yet" })).toBeVisible();
  await send(server, "empty", [{ tool: "first_tool" }]);
  await expect(page.getByRole("link", { name: "first_tool" })).toBeVisible();
});

test("the first view shows data that is months old", async ({ page, server }) => {
  await send(server, "old", [
    { at: "2024-03-01T10:00:00Z", isError: true, message: "Request timed out" },
    { at: "2024-03-05T10:00:00Z" },
  ]);
  await page.goto("/?project=old");
  await expect(page.getByRole("region", { name: "Failure rate" }).locator("strong")).toHaveText("50%");
});

test("the demo is labelled as one", async ({ page }) => {
  await page.goto("/?project=demo");
  await expect(page.getByText("Demo data.")).toBeVisible();
});
