// Many rows in one statement. They travel as one JSON parameter, which is quick on every engine and has no limit on its size.
import {
  expressionBuilder,
  sql,
  type Expression,
  type Insertable,
  type InsertQueryBuilder,
  type InsertResult,
  type RawBuilder,
} from "kysely";
import { engineOf, type Reader, type Row, type Tables, type Transaction } from "./database";

type Value = string | number | boolean | null | undefined;
type Flat<Shape> = { [Column in keyof Shape]: Value };

export type ProjectTable = {
  [Table in keyof Tables]: "project" extends keyof Tables[Table] ? Table : never;
}[keyof Tables];

const SQL_TYPES: Record<string, string> = { number: "BIGINT", boolean: "BOOLEAN" };

/** Rows as a table to select from or to join, as in `selectFrom(rowsOf(db, keys).as("k"))`. There must be at least one. */
export function rowsOf<Shape extends Flat<Shape>>(
  db: Reader,
  rows: readonly Shape[],
  columns = Object.keys(rows[0]!) as (keyof Shape & string)[],
): RawBuilder<Shape> {
  const json = JSON.stringify(rows.map((row) => columns.map((column) => row[column])));
  const isSqlite = engineOf(db) === "sqlite";
  const fields = columns.map((column, index) => {
    const type = SQL_TYPES[typeof rows.find((row) => row[column] != null)?.[column]];
    const value = `e.value->>${index}`;
    return sql.raw(type && !isSqlite ? `CAST(${value} AS ${type})` : value).as(column);
  });
  // The condition is always true, but PostgreSQL expects one row of it. It then looks each row up, and scans no table.
  const source = isSqlite
    ? sql`jsonb_each(jsonb(${json})) e WHERE true`
    : sql`jsonb_array_elements(CAST(${json} AS JSONB)) AS e(value) WHERE jsonb_typeof(e.value) = 'array'`;
  return sql<Shape>`(SELECT ${sql.join(fields)} FROM ${source})`;
}

/** An insert of at least one row into a project's table. Columns that are null in every row are left out. */
export function insertRows<Table extends ProjectTable>(
  tx: Transaction,
  table: Table,
  project: string,
  rows: readonly Omit<Insertable<Tables[Table]>, "project">[],
): InsertQueryBuilder<Tables, Table, InsertResult> {
  const flat = rows as readonly Record<string, Value>[];
  const columns = Object.keys(flat[0]!).filter(
    (column) => column !== "project" && flat.some((row) => row[column] != null),
  );
  // Without the condition, SQLite takes the ON of ON CONFLICT for a join's.
  const select = sql`SELECT CAST(${project} AS TEXT), r.* FROM ${rowsOf(tx, flat, columns)} r WHERE true`;
  return tx
    .insertInto(table)
    .columns(["project", ...columns] as never[])
    .expression(select);
}

/** Inserts rows, or overwrites those that have the same `key`. With `add`, only those counters change, by what the row holds. */
export async function upsertRows<Table extends ProjectTable, Column extends keyof Row<Table> & string>(
  tx: Transaction,
  table: Table,
  project: string,
  rows: readonly Omit<Insertable<Tables[Table]>, "project">[],
  { key, add }: { key: readonly Column[]; add?: readonly Column[] },
): Promise<void> {
  if (rows.length === 0) return;
  const changed =
    add ?? Object.keys(rows[0]!).filter((column) => !(key as readonly string[]).includes(column));
  const valueOf = (column: string) =>
    add
      ? sql`${sql.ref(`${table}.${column}`)} + ${sql.ref(`excluded.${column}`)}`
      : sql.ref(`excluded.${column}`);
  const update = Object.fromEntries(changed.map((column) => [column, valueOf(column)]));
  await insertRows(tx, table, project, rows)
    .onConflict((conflict) => conflict.columns(["project", ...key] as never[]).doUpdateSet(update as never))
    .execute();
}

/** Deletes the rows that have these keys. */
export async function deleteRows<Table extends ProjectTable>(
  tx: Transaction,
  table: Table,
  project: string,
  keys: readonly Partial<Row<Table>>[],
): Promise<void> {
  if (keys.length === 0) return;
  const columns = sql.join(Object.keys(keys[0]!).map((column) => sql.ref(column)));
  await sql`DELETE FROM ${sql.table(table)} WHERE project = ${project}
    AND (${columns}) IN (SELECT * FROM ${rowsOf(tx, keys as readonly object[])} r)`.execute(tx);
}

/** `IN`, which is false for an empty list and no syntax error. */
export function isIn<Type extends string | number>(
  column: Expression<Type | null>,
  values: readonly Type[],
): Expression<boolean> {
  return values.length === 0
    ? expressionBuilder().lit(false)
    : sql<boolean>`${column} IN (${sql.join(values)})`;
}

/** A sum as an integer, and 0 for no rows. Engines give `sum` different types. */
export function total(expression: Expression<number | null>): RawBuilder<number> {
  return sql<number>`CAST(coalesce(sum(${expression}), 0) AS BIGINT)`;
}

/** Distinct ids as a table with the column `id`, or undefined for none. Joined first, it makes each one a lookup. */
export function keysOf(db: Reader, ids: Iterable<string>): RawBuilder<{ id: string }> | undefined {
  const keys = [...new Set(ids)].map((id) => ({ id }));
  return keys.length > 0 ? rowsOf(db, keys) : undefined;
}

/** The smaller of two numbers, or the one that is not null. SQLite has no `least`. */
export function lesser<Type extends number | null>(
  a: Expression<Type>,
  b: Expression<Type>,
): RawBuilder<Type> {
  return sql<Type>`CASE WHEN ${a} IS NULL OR ${b} < ${a} THEN ${b} ELSE ${a} END`;
}

export function greater(a: Expression<number>, b: Expression<number>): RawBuilder<number> {
  return sql<number>`CASE WHEN ${b} > ${a} THEN ${b} ELSE ${a} END`;
}
