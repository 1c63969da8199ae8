import { readFileSync } from "node:fs";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, it } from "vitest";
import { MIGRATIONS, onEachEngine, scratchPostgres, scratchSqlite } from "../testing/engines";
import { WriteConflict } from "./errors";
import { openDatabase } from "./open";
import { query } from "../testing/query";
import { engineOf } from "./database";
import { upsertRows } from "./rows";

const SAMPLES = { String: "text", BigInt: 2n ** 40n, Boolean: true };
const schema = readFileSync(new URL("../../../prisma/schema.prisma", import.meta.url), "utf8");
const models = [...schema.matchAll(/^model (\w+) \{([^}]*)\}/gm)].map(([, name, body]) => ({
  name: name[0].toLowerCase() + name.slice(1),
  table: /@@map\("(\w+)"\)/.exec(body)[1],
  fields: [...body.matchAll(/^ +(\w+) +(String|BigInt|Boolean)(\??)/gm)].map(([, field, type, optional]) => ({
    field,
    type,
    optional,
  })),
}));

const add = (tx, name) => query(tx, sql`INSERT INTO projects (name, received_at) VALUES (${name}, 0)`);
const named = (name) => sql`SELECT name FROM projects WHERE name = ${name}`;

onEachEngine("the database", (store) => {
  it("has a model for each table that the migrations make", () => {
    const tables = MIGRATIONS.flatMap(({ statements }) => statements).flatMap(
      (statement) => /^CREATE TABLE (\w+)/.exec(statement)?.[1] ?? [],
    );
    expect(models.map(({ table }) => table).sort()).toEqual(tables.sort());
  });

  it.each(models)("writes and reads $name as the schema describes it", async ({ name, table, fields }) => {
    const full = Object.fromEntries(fields.map(({ field, type }) => [field, SAMPLES[type]]));
    const least = Object.fromEntries(
      fields.map(({ field, type, optional }) => [field, optional ? null : SAMPLES[type]]),
    );
    for (const data of [full, least]) {
      await store.db.writeModels((models) => models[name].create({ data }));
      expect(await store.db.readModels((models) => models[name].findMany())).toEqual([data]);
      const [row] = await query(store.db, sql`SELECT * FROM ${sql.raw(table)}`);
      expect(Object.keys(row).sort()).toEqual(Object.keys(data).sort());
      await store.db.writeModels((models) => models[name].deleteMany());
    }
  });

  it("keeps a write that was made while another was rolled back", async () => {
    const doomed = store.db.write(async (tx) => {
      await add(tx, "doomed");
      await new Promise((resolve) => setTimeout(resolve, 20));
      throw new Error("changed my mind");
    });
    await Promise.all([
      expect(doomed).rejects.toThrow("changed my mind"),
      store.db.write((tx) => add(tx, "kept")),
    ]);
    expect(await query(store.db, sql`SELECT name FROM projects`)).toEqual([{ name: "kept" }]);
  });

  it("inserts rows with any text, and nulls beside values, as they are", async () => {
    const texts = fc.oneof(
      fc.constantFrom(null, "null", "NULL", "", " a ", "{a,b}", '"', "\\", "é\n😀"),
      fc.string(),
    );
    const row = fc.record({
      text: texts,
      amount: fc.option(fc.maxSafeInteger()),
      flag: fc.option(fc.boolean()),
    });
    await store.db.write((tx) =>
      query(
        tx,
        sql`CREATE TABLE samples (project TEXT, id BIGINT, text TEXT, amount BIGINT, flag BOOLEAN, PRIMARY KEY (project, id))`,
      ),
    );
    for (const [index, sample] of fc
      .sample(fc.array(row, { maxLength: 4 }), { seed: 1, numRuns: 80 })
      .entries()) {
      const [project, rows] = [String(index), sample.map((each, id) => ({ id, ...each }))];
      await store.db.write((tx) => upsertRows(tx, "samples", project, rows, { key: ["id"] }));
      const stored = sql`SELECT id, text, amount, flag FROM samples WHERE project = ${project} ORDER BY id`;
      expect(await query(store.db, stored)).toEqual(rows);
    }
  });

  it("runs statements in the order of their calls, though none is waited for", async () => {
    const [before, , after] = await store.db.write((tx) =>
      Promise.all([query(tx, named("hasty")), add(tx, "hasty"), query(tx, named("hasty"))]),
    );
    expect([before, after]).toEqual([[], [{ name: "hasty" }]]);
  });

  it("keeps none of the statements around one that fails, and gives that one's error", async () => {
    // SQLite ends the transaction by itself at this one, as it may on a full disk.
    const insert = sql.raw(engineOf(store.db) === "sqlite" ? "INSERT OR ROLLBACK" : "INSERT");
    const breaking = sql`${insert} INTO projects (name, received_at) VALUES ('bad', NULL)`;
    await expect(
      store.db.write((tx) => Promise.allSettled([add(tx, "early"), query(tx, breaking), add(tx, "late")])),
    ).rejects.toThrow(/received_at/);
    for (const name of ["early", "late"]) expect(await query(store.db, named(name))).toEqual([]);
  });

  it("refuses a statement of a transaction that is over, also during the next one", async () => {
    const ended = await store.db.write(async (tx) => tx);
    await store.db.write(() => expect(add(ended, "stray")).rejects.toThrow("already committed"));
    expect(await query(store.db, named("stray"))).toEqual([]);
  });

  it("runs a transaction again that was overtaken", async () => {
    let tries = 0;
    await store.db.write(async (tx) => {
      await add(tx, `try ${++tries}`);
      if (tries === 1) throw new WriteConflict();
    });
    expect(await query(store.db, sql`SELECT name FROM projects WHERE name LIKE 'try%'`)).toEqual([
      { name: "try 2" },
    ]);
  });

  it("reports what was just written, with the same types and errors", async () => {
    await store.db.writeModels((models) =>
      models.retention.create({ data: { project: "p", callsFrom: 2 ** 40 } }),
    );
    const all = sql`SELECT * FROM retention WHERE is_erasing = ${false}`;
    expect(await query(store.db.reports, all)).toMatchObject([
      { callsFrom: 2 ** 40, callDays: null, isErasing: false },
    ]);
    await expect(query(store.db.reports, sql`SELECT * FROM nowhere`)).rejects.toThrow(/nowhere/);
  });

  it("writes and reads while slow reports have every connection", async () => {
    const slow =
      engineOf(store.db) === "sqlite"
        ? sql`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000000) SELECT count(*) FROM n`
        : sql`SELECT 1 AS slept WHERE pg_sleep(2) IS NOT NULL`;
    const order = [];
    const count = engineOf(store.db) === "sqlite" ? 2 : 8;
    const reports = Array.from({ length: count }, () =>
      query(store.db.reports, slow).then(() => order.push("report")),
    );
    await new Promise((resolve) => setTimeout(resolve, 20));
    await store.db.write((tx) => query(tx, sql`DELETE FROM retention`));
    await query(store.db, sql`SELECT 1`);
    order.push("ingest");
    await Promise.all(reports);
    expect(order[0]).toBe("ingest");
  });

  it("is migrated once by servers that start together", async () => {
    const scratch = await (engineOf(store.db) === "sqlite" ? scratchSqlite() : scratchPostgres());
    const servers = await Promise.all([1, 2, 3].map(() => openDatabase(scratch.location, MIGRATIONS)));
    expect(await query(servers[0], sql`SELECT name FROM toolfault_migrations`)).toHaveLength(
      MIGRATIONS.length,
    );
    for (const server of servers) await server.close();
    await scratch.remove();
  });

  it("applies a new migration once, and is then refused by the older release", async () => {
    const newer = [
      ...MIGRATIONS,
      { name: "9999_later", statements: ["CREATE TABLE later (id TEXT PRIMARY KEY)"] },
    ];
    for (let start = 0; start < 2; start++) await (await openDatabase(store.location, newer)).close();
    expect(await query(store.db, sql`SELECT * FROM later`)).toEqual([]);
    await expect(openDatabase(store.location, MIGRATIONS)).rejects.toThrow(/newer toolfault.*9999_later/);
  });
});
