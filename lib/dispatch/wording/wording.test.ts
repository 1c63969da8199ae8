import { expect, test } from "vitest";
import { z } from "zod";
import { toolVersionOf } from "../../core/ids";
import { vacantAddress } from "../../recorder/testing/receiver";
import { asking, harness, throwing, toolThat, use } from "../testing/harness";
import { defineTool, ToolFailure } from "..";

const orders = z.strictObject({
  customer_id: z.string().regex(/^CUS-\d{8}$/),
  limit: z.int().min(1).max(50).optional(),
  status: z.enum(["open", "shipped"]).optional(),
  tags: z.array(z.string()).optional(),
});
const customer_id = "CUS-00000001";

test.each([
  [{ customer_id, limit: 100 }, /`limit` must be an integer from 1 to 50, but got 100\. Example: 50\./],
  [{ customer_id, status: "Shipped" }, /`status` .*"open".*got "Shipped"\. Example: "shipped"/],
  [{ customer_id, tags: '["a"]' }, /`tags` .*not JSON inside a string.*Example: \["a"\]/],
  [{ customer_id, limit: null }, /`limit` cannot be null; leave it out/],
  [{ customerId: customer_id }, /`customerId` is not a field; name it `customer_id`/],
  [{ customer_id: "42" }, /`customer_id` .*got "42"\. Example: "CUS-\d{8}"/],
  [{}, /`customer_id` is required/],
])("%j is explained alike from Zod and from JSON Schema", async (input, explanation) => {
  const fromZod = defineTool({ name: "orders", inputSchema: orders, run: () => "ran" });
  const plain = toolThat(() => "ran", { inputSchema: fromZod.definition.input_schema });
  for (const tool of [fromZod, plain]) {
    expect(await (await harness([tool])).call(input)).toMatchObject({
      is_error: true,
      content: expect.stringMatching(explanation),
    });
  }
});

test("a refinement speaks in its own words", async () => {
  const inputSchema = z.object({ n: z.number().refine(async (n) => n % 2 === 0, "must be even") });
  const { call } = await harness([defineTool({ name: "halve", inputSchema, run: () => "ran" })]);
  expect((await call({ n: 3 })).content).toContain("`n`: must be even (got 3)");
});

test("an unknown tool gets the nearest real name", async () => {
  const { conversation } = await harness(
    ["refund", "get_customer"].map((name) => toolThat(() => 1, { name })),
  );
  const reply = await conversation.dispatch(asking(use("get_custmer")));
  expect(reply!.content[0]!.content).toBe(
    "There is no tool named `get_custmer`. Did you mean `get_customer`?",
  );
});

test("a refused connection says what is down and to retry, without the address", async () => {
  const { url } = await vacantAddress();
  const { call, events } = await harness([toolThat(() => fetch(url))]);
  expect((await call()).content).toBe(
    "A service that lookup depends on is unavailable (ECONNREFUSED). This may pass; you can retry shortly.",
  );
  expect(await events()).toMatchObject([
    { class: "unavailable", detail: expect.stringMatching(/fetch failed[^]*Caused by: .*ECONNREFUSED/) },
  ]);
});

test.each([
  ["cannot open postgres://app:hunter2pass@db.example.com:5432/shop", ["hunter2pass", "db.example.com"]],
  ["redis at cache-3.prod.internal:6379 said no", ["cache-3"]],
  ["upstream 10.2.3.4:8080 reset", ["10.2.3.4"]],
  ["sent Authorization: Bearer abc123def456ghi789", ["abc123def456ghi789"]],
  ["Server=sql01;User Id=sa;Password=hunter2pass;", ["hunter2pass", "sql01"]],
  ["wrapped: Error: x\n    at run (/srv/app/tool.js:10:5)", ["/srv/app"]],
  ["Access denied for user 'app'@'web-3'", ["web-3"]],
])("the model sees nothing private of %j, and the record no secret", async (message, hidden) => {
  for (const thrown of [new Error(message), message, new ToolFailure("unavailable", message)]) {
    const { call, events } = await harness([toolThat(throwing(thrown))]);
    const { content } = await call();
    for (const text of hidden) expect(content).not.toContain(text);
    expect(JSON.stringify(await events())).not.toMatch(/hunter2pass|abc123def456ghi789/);
  }
});

test("the user's patterns and key names are removed from the answer and the record", async () => {
  const tool = toolThat(({ pin }) => Promise.reject(new Error(`pin ${pin} is wrong for EMP-4711`)));
  const { call, events } = await harness([tool], { redact: { patterns: [/EMP-\d+/], keys: ["pin"] } });
  const { content } = await call({ pin: "zq9x7w", user: "EMP-4711" });
  const recorded = await events();
  expect(JSON.stringify([content, recorded])).not.toMatch(/zq9x7w|EMP-4711/);
  expect(recorded[0]!.altered).toEqual(["/pin", "/user"]);
});

test.each([
  ["always", [true, true, true]],
  ["failures", [false, true, true]],
  ["never", [false, false, false]],
] as const)("recordInputs: %s", async (recordInputs, shown) => {
  const run = ({ name }: { name: string }) => {
    if (name === "Zeta") throw new ToolFailure("not_found", `Nobody is called ${name}.`);
  };
  const tool = defineTool({ name: "find", inputSchema: z.object({ name: z.string().max(5) }), run });
  const { call, events } = await harness([tool], { recordInputs });
  const names = ["Alpha", "Zeta", "Omicron"];
  const answers = [];
  for (const name of names) answers.push((await call({ name })).content);
  expect((await events()).map((event, index) => JSON.stringify(event).includes(names[index]!))).toEqual(
    shown,
  );
  expect(answers[2]).toContain("Omicron");
});

test.each([
  ["the JVM", "It broke\n\tat com.shop.Cart.add(Cart.java:42)\n\t... 12 more"],
  [".NET", "It broke\n   at Shop.Cart.Add() in C:\\src\\Cart.cs:line 42\n   at Shop.Main()"],
  [
    "Python",
    'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    add(x)\n    ^^^^^^\nIt broke',
  ],
  ["Go", "It broke\n\ngoroutine 1 [running]:\nmain.main()\n\t/srv/main.go:12 +0x1d"],
  ["Ruby", "It broke\n\tfrom /srv/app.rb:7:in `<main>'"],
  ["PHP", "It broke\n#0 /srv/cart.php(7): add()\n#1 {main}"],
])("a stack from %s reaches the record and not the model", async (_runtime, message) => {
  const { call, events } = await harness([
    toolThat(throwing(new ToolFailure("internal", message, { next: "Stop." }))),
  ]);
  expect((await call()).content).toBe("It broke. Stop.");
  expect((await events())[0]!.detail).toContain(message);
});

test("an object that is thrown speaks through its error field", async () => {
  const { call } = await harness([toolThat(throwing({ error: "Quota used up", status: 429 }))]);
  expect((await call()).content).toContain("Quota used up");
});

test("with no inputs recorded, a value is left out in another case and in a URL too", async () => {
  const tool = toolThat(
    throwing(new Error("No ZOË KIM at /people?q=Zo%C3%AB+Kim or /people/Zo%C3%AB%20Kim")),
  );
  const { call, events } = await harness([tool], { recordInputs: "never" });
  await call({ name: "Zoë Kim" });
  expect(JSON.stringify(await events())).not.toMatch(/kim/i);
});

test("with no inputs recorded, a refused input is described by its schema alone", async () => {
  const inputSchema = z.strictObject({
    limit: z.number().max(50).optional(),
    notes: z.record(z.string(), z.number()).optional(),
    name: z
      .string()
      .refine(() => false, { error: ({ input }) => `Not ${String(input).toUpperCase()}` })
      .optional(),
  });
  const { call, events } = await harness([defineTool({ name: "find", inputSchema, run: () => "" })], {
    recordInputs: "never",
  });
  for (const input of [{ limit: 4711 }, { notes: { Kim: "x" } }, { Kim: 1 }, { name: "kim" }])
    await call(input);
  const recorded = await events();
  expect(recorded[0]!.message).toMatch(/^Invalid input: `limit` must be .*50/);
  expect(JSON.stringify(recorded.map(({ message, detail }) => [message, detail]))).not.toMatch(/kim|4711/i);
});

test("the model reads a value that only has a secret's name, and no secret that it sent", async () => {
  const run = ({ token, command }) => {
    throw new ToolFailure("not_found", `No price for ${token} as ${command.split("-p")[1]}.`);
  };
  const { call } = await harness([defineTool({ name: "price", inputSchema: { type: "object" }, run })]);
  expect((await call({ token: "USDC", command: "mysql -popensesame" })).content).toContain(
    "No price for USDC as [redacted].",
  );
});

test("a definition is recorded without its secrets, under the version that its calls name", async () => {
  const inputSchema = { type: "object", properties: { password: { type: "string", default: "opensesame" } } };
  const { call, events, receiver } = await harness([
    defineTool({ name: "login", inputSchema, run: () => "" }),
  ]);
  await call({});
  const [{ toolVersion }] = await events();
  const [definition] = receiver.batches.flatMap(({ tools }) => tools ?? []);
  expect(JSON.stringify(definition)).not.toContain("opensesame");
  expect(toolVersion).toBe(toolVersionOf(definition));
});
