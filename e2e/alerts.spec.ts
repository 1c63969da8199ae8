import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { createDispatcher, defineTool, ToolFailure } from "../dist/library/index.js";
import { systemClock } from "../lib/dispatch/clock";
import { expect, test } from "./fixtures";

async function startReceiver() {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await text(request) });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

/** Conversations that call one tool until it works, three times at most. */
async function runAgent({ url, conversations, ago, isDown }) {
  const charge = defineTool({
    name: "charge_card",
    inputSchema: { type: "object" },
    run() {
      if (isDown) throw new ToolFailure("denied", "The payment provider refused our credentials.");
      return "charged";
    },
  });
  const clock = { ...systemClock, now: () => Date.now() - ago };
  const dispatcher = createDispatcher({ tools: [charge], project: "storm", url, clock });
  for (let index = 0; index < conversations; index++) {
    const name = `${ago}_${index}`;
    const conversation = dispatcher.conversation(name);
    for (let turn = 0; turn < (isDown ? 3 : 1); turn++) {
      await conversation.dispatch({
        id: `msg_${name}_${turn}`,
        stop_reason: "tool_use",
        content: [{ type: "tool_use", id: `toolu_${name}_${turn}`, name: "charge_card", input: { turn } }],
      });
    }
  }
  await dispatcher.close();
}

test("a retry storm sends one signed notification, shows on every page, and resolves", async ({
  page,
  server,
}) => {
  test.setTimeout(240_000);
  const receiver = await startReceiver();
  await runAgent({ url: server.url, conversations: 200, ago: 30 * 60_000, isDown: false });

  await page.goto("/alerts?project=storm");
  await page.getByRole("button", { name: "Add a destination" }).click();
  await page.getByLabel(/^URL/).fill(receiver.url);
  await page.getByRole("button", { name: "Save" }).click();
  const [secret] = /whsec_[\w+/=]+/.exec(await page.getByText(/whsec_/).innerText());
  const notifications = () =>
    receiver.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByText("The test notification was delivered.")).toBeVisible();
  expect(notifications()).toMatchObject([{ type: "alert.test" }]);
  await page.reload();
  expect(await page.content()).not.toContain(secret);

  // Late in the five-minute window, so that the storm leaves it soon.
  await runAgent({ url: server.url, conversations: 20, ago: 265_000, isDown: true });
  await expect.poll(notifications, { timeout: 30_000 }).toHaveLength(2);
  const { data } = notifications()[1];
  expect(data).toMatchObject({
    tool: "charge_card",
    share: 1,
    usualShare: 0,
    commonestError: expect.stringContaining("refused our credentials"),
  });

  await page.goto(data.link);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("charge_card");
  await expect(page.getByRole("region", { name: "Firing alerts" })).toContainText("20 of 20 conversations");

  await expect.poll(notifications, { timeout: 150_000 }).toHaveLength(3);
  expect(notifications().slice(1)).toMatchObject([
    { type: "alert.firing" },
    { type: "alert.resolved", data: { id: data.id } },
  ]);
  await expect(page.getByRole("region", { name: "Firing alerts" })).toBeHidden();
  receiver.close();
});

test("a rule and a silence are added and removed in the dashboard", async ({ page, request }) => {
  page.on("dialog", (dialog) => dialog.accept());
  const listed = async (what) =>
    (await (await request.get(`/api/v1/alerts/${what}?project=ruled`)).json())[what];
  await page.goto("/alerts?project=ruled");
  await page.getByRole("button", { name: "Add a rule" }).click();
  await page.getByRole("dialog").getByLabel(/^Name/).fill("Checkout fails");
  await page.getByRole("button", { name: "Save" }).click();
  const row = page.getByRole("listitem").filter({ hasText: "Checkout fails" });
  await row.getByRole("button", { name: "Turn off" }).click();
  await expect
    .poll(() => listed("rules"))
    .toContainEqual(expect.objectContaining({ name: "Checkout fails", enabled: false }));
  await row.getByRole("button", { name: "Delete" }).click();
  await expect(row).toBeHidden();

  await page.getByRole("button", { name: "Add a silence" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect.poll(() => listed("silences")).toHaveLength(1);
});
