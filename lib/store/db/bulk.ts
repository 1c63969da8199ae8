import sql, { raw, type Sql } from "sql-template-tag";
import type { Engine, Transaction } from "./database";
import { namesOf, snakeCase, type Columns, type Table } from "./table";

/** Always true, but PostgreSQL expects one row of it. So it looks each row up, and does not read the table beside it. */
const SELDOM_TRUE = sql`jsonb_typeof(e.value) = 'array'`;

/** Rows as a subquery. They travel as one JSON parameter, which has no limit on their number. */
export function rowsOf<Row>(engine: Engine, columns: Columns<Row>, rows: readonly NoInfer<Row>[]): Sql {
  const keys = Object.keys(columns) as (keyof Row & string)[];
  const json = JSON.stringify(rows.map((row) => keys.map((key) => row[key] ?? null)));
  const fields = keys.map((key, index) => {
    const value = `e.value->>${index}`;
    return `${engine === "sqlite" ? value : `CAST(${value} AS ${columns[key]})`} AS ${snakeCase(key)}`;
  });
  const source =
    engine === "sqlite"
      ? sql`jsonb_each(jsonb(${json})) e`
      : sql`jsonb_array_elements(CAST(${json} AS JSONB)) AS e(value) WHERE ${SELDOM_TRUE}`;
  return sql`(SELECT ${raw(fields.join(", "))} FROM ${source})`;
}

/** Inserts rows, replacing those that have the same key. */
export async function putRows<Row>(
  tx: Transaction,
  table: Table<Row>,
  project: string,
  rows: Row[],
): Promise<void> {
  const changes = Object.keys(table.columns)
    .filter((key) => !(table.key as readonly string[]).includes(key))
    .map((key) => `${snakeCase(key)} = excluded.${snakeCase(key)}`);
  await tx.insert(table, project, rows, `DO UPDATE SET ${changes.join(", ")}`);
}

/** For `insert`: adds the `counters` of a row to the one that has its key. */
export function adding<Row>(table: Table<Row>, counters: readonly (keyof Row & string)[]): string {
  const sums = counters.map(snakeCase).map((name) => `${name} = ${table.name}.${name} + excluded.${name}`);
  return `DO UPDATE SET ${sums.join(", ")}`;
}

export async function deleteRows<Row>(
  tx: Transaction,
  table: Table<Row>,
  project: string,
  keys: Partial<Row>[],
): Promise<void> {
  if (keys.length === 0) return;
  const columns = Object.fromEntries(table.key.map((key) => [key, table.columns[key]])) as Columns<
    Partial<Row>
  >;
  const names = raw(namesOf(table.key));
  await tx.execute(sql`
    DELETE FROM ${raw(table.name)}
    WHERE project = ${project} AND (${names}) IN (SELECT ${names} FROM ${rowsOf(tx.engine, columns, keys)} r)`);
}
