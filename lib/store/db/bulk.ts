import sql, { empty, raw, type Sql } from "sql-template-tag";
import type { Engine, Transaction } from "./database";
import { snakeCase } from "./session";

type ColumnType = "TEXT" | "BIGINT" | "BOOLEAN";
export type Columns<Row> = { readonly [Key in keyof Row]-?: ColumnType };

/** A table whose rows belong to a project. `project` is its first column, and is left out here. */
export interface Table<Row> {
  name: string;
  key: readonly (keyof Row & string)[];
  columns: Columns<Row>;
}

const namesOf = (keys: readonly string[]): string => keys.map(snakeCase).join(", ");

/** Rows as a subquery. They travel as one JSON parameter, which is quick and has no limit on their number. */
export function rowsOf<Row>(engine: Engine, columns: Columns<Row>, rows: readonly NoInfer<Row>[]): Sql {
  const keys = Object.keys(columns) as (keyof Row & string)[];
  // Unpacking costs the same for a null, and most senders leave most columns empty.
  const filled = keys.filter((key) => rows.some((row) => (row[key] ?? null) !== null));
  const json = JSON.stringify(rows.map((row) => filled.map((key) => row[key] ?? null)));
  const fields = keys.map((key) => {
    const value = filled.includes(key) ? `e.value->>${filled.indexOf(key)}` : "NULL";
    return `${engine === "sqlite" ? value : `CAST(${value} AS ${columns[key]})`} AS ${snakeCase(key)}`;
  });
  const source =
    engine === "sqlite"
      ? sql`jsonb_each(jsonb(${json})) e`
      : sql`jsonb_array_elements(CAST(${json} AS JSONB)) AS e(value)`;
  return sql`(SELECT ${raw(fields.join(", "))} FROM ${source})`;
}

/** An insert that ends at `ON CONFLICT (key)`, for the caller to say what happens then. */
export function insertion<Row>(
  engine: Engine,
  table: Table<Row>,
  project: string,
  rows: readonly Row[],
): Sql {
  const names = raw(namesOf(Object.keys(table.columns)));
  const ordered = engine === "sqlite" ? rows : inKeyOrder(table, rows);
  return sql`
    INSERT INTO ${raw(table.name)} (project, ${names})
    SELECT CAST(${project} AS TEXT), ${names} FROM ${rowsOf(engine, table.columns, ordered)} r
    WHERE true ON CONFLICT (project, ${raw(namesOf(table.key))})`;
}

/** Inserts rows, replacing those that have the same key. */
export async function putRows<Row>(
  tx: Transaction,
  table: Table<Row>,
  project: string,
  rows: Row[],
): Promise<void> {
  if (rows.length === 0) return;
  const changes = Object.keys(table.columns)
    .filter((key) => !(table.key as readonly string[]).includes(key))
    .map((key) => `${snakeCase(key)} = excluded.${snakeCase(key)}`);
  await tx.execute(
    sql`${insertion(tx.engine, table, project, rows)} DO UPDATE SET ${raw(changes.join(", "))}`,
  );
}

/** An insert that adds `counters` to rows that have the same key. */
export function addition<Row>(
  engine: Engine,
  table: Table<Row>,
  project: string,
  rows: readonly Row[],
  counters: readonly (keyof Row & string)[],
  tail: Sql = empty,
): Sql {
  const sums = counters.map(snakeCase).map((name) => `${name} = ${table.name}.${name} + excluded.${name}`);
  return sql`${insertion(engine, table, project, rows)} DO UPDATE SET ${raw(sums.join(", "))} ${tail}`;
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

/** Writers that take row locks in one order cannot deadlock each other. SQLite has one writer at a time. */
function inKeyOrder<Row>(table: Table<Row>, rows: readonly Row[]): Row[] {
  return rows.toSorted((a, b) => {
    for (const key of table.key) if (a[key] !== b[key]) return a[key] < b[key] ? -1 : 1;
    return 0;
  });
}
