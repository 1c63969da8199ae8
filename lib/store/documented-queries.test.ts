import { readFileSync } from "node:fs";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { blameOf, FAILURE_CLASSES } from "../core/classes";
import { onEachEngine } from "./testing/engines";
import { failure, projectIn, success } from "./testing/events";

const manual = readFileSync(new URL("../../docs/sql.md", import.meta.url), "utf8");
const queries = [...manual.matchAll(/```sql\n(.*?);\n```/gs)].map(([, query]) => query);

onEachEngine("the manual's queries", (store) => {
  test("give the fields, rates and loop costs", async () => {
    const { project, send } = projectIn(store.db);
    const attempt = { model: "m", input: { limit: "ten" }, usage: { inputTokens: 90, outputTokens: 10 } };
    const blameless = FAILURE_CLASSES.filter((name) => blameOf(name) === "none");
    await send(
      [
        ...[1, 2, 3].map(() => failure(attempt)),
        success({ model: "m", input: { limit: 10 } }),
        ...blameless.map((name) => failure({ model: "m", conversation: "c2", class: name })),
      ],
      {
        tools: [
          { name: "search", input_schema: { type: "object", properties: { limit: { type: "integer" } } } },
        ],
      },
    );
    const [fields, [{ percent, ...rates }], loops] = await Promise.all(
      queries.map(
        async (query) => (await sql.raw(query.replace("'demo'", `'${project}'`)).execute(store.db)).rows,
      ),
    );
    expect(fields).toEqual([
      { tool: "search", path: "/limit", cause: "wrong_type", conversations: 1, failures: 3 },
    ]);
    expect({ ...rates, percent: Number(percent) }).toEqual({
      tool: "search",
      model: "m",
      calls: 8,
      faults: 3,
      percent: 37.5,
    });
    expect(loops).toEqual([{ tool: "search", loops: 1, turns: 3, tokens: 300, recovered: 1 }]);
  });
});
