// Lets the queries that are still written as text run on Kysely.
import { CompiledQuery, Kysely } from "kysely";
import sql, { raw, type Sql } from "sql-template-tag";
import { rowsOf } from "./bulk";
import { engineOf, type Engine } from "./database";
import { insertText, type Table } from "./table";

declare module "kysely" {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  interface Kysely<DB> {
    readonly engine: Engine;
    query<Row>(statement: Sql): Promise<Row[]>;
    execute(statement: Sql): Promise<number>;
    insert<Row, Returned = Partial<Row>>(
      table: Table<Row>,
      project: string,
      rows: readonly NoInfer<Row>[],
      onConflict: string,
    ): Promise<Returned[]>;
    insertNew<Row extends { id: string }>(
      table: Table<Row>,
      project: string,
      rows: readonly Row[],
    ): Promise<Row[]>;
  }
}

const run = <Row>(db: Kysely<unknown>, statement: Sql) =>
  db.executeQuery<Row>(
    CompiledQuery.raw(db.engine === "sqlite" ? statement.sql : statement.text, statement.values),
  );

Object.defineProperty(Kysely.prototype, "engine", {
  configurable: true,
  get() {
    return engineOf(this);
  },
});
Kysely.prototype.query = async function <Row>(this: Kysely<unknown>, statement: Sql) {
  return (await run<Row>(this, statement)).rows;
};
Kysely.prototype.execute = async function (statement) {
  return Number((await run(this, statement)).numAffectedRows);
};
Kysely.prototype.insert = async function (table, project, rows, onConflict) {
  if (rows.length === 0) return [];
  const [before, after] = insertText(table, "§", onConflict).split("§");
  const order = raw(table.key.map((key) => Object.keys(table.columns).indexOf(key) + 2).join(", "));
  return this.query(
    sql`${raw(before!)} SELECT CAST(${project} AS TEXT), r.* FROM ${rowsOf(this.engine, table.columns, rows)} r WHERE true ORDER BY ${order} ${raw(after!)}`,
  );
};
Kysely.prototype.insertNew = async function (table, project, rows) {
  const inserted = await this.insert(table, project, rows, "DO NOTHING RETURNING id");
  const ids = new Set(inserted.map(({ id }) => id));
  return rows.filter(({ id }) => ids.has(id));
};
