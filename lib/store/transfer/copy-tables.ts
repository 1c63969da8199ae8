import sql, { empty, join, raw } from "sql-template-tag";
import { rowsOf } from "../db/bulk";
import type { Columns } from "../db/table";
import type { Reader, Transaction } from "../db/database";

type Row = Record<string, string | number | boolean | null>;

interface Column {
  name: string;
  type: Columns<Row>[string];
  /** Its place in the primary key, from 1; 0 if it has none. */
  pk: number;
}

export interface TableShape {
  name: string;
  columns: Column[];
}

const PAGE = 1_000;

/** Read from a SQLite database, since the same migrations give every engine the same tables. */
export async function tablesOf(sqlite: Reader): Promise<TableShape[]> {
  const columns = await sqlite.query<Column & { owner: string }>(sql`
    SELECT t.name AS owner, c.name, c.type, c.pk FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.name <> 'toolfault_migrations' AND t.name NOT LIKE 'sqlite%'`);
  return [...new Set(columns.map(({ owner }) => owner))].map((name) => ({
    name,
    columns: columns.filter(({ owner }) => owner === name),
  }));
}

/** A page at a time, so that memory does not grow with the database. */
export async function copyTables(tables: TableShape[], from: Reader, to: Transaction): Promise<void> {
  for (const { name, columns } of tables) {
    // Aliases, because a session renames the keys of a row.
    const aliased = columns.map((column, index) => ({ ...column, alias: `c${index}` }));
    const key = aliased.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
    const types = Object.fromEntries(aliased.map(({ alias, type }) => [alias, type]));
    const selection = raw(aliased.map((column) => `${column.name} AS ${column.alias}`).join(", "));

    for (let after = empty; ;) {
      const rows = await from.query<Row>(
        sql`SELECT ${selection} FROM ${raw(name)} ${after} ORDER BY ${namesOf(key)} LIMIT ${PAGE}`,
      );
      const last = rows.at(-1);
      if (!last) break;
      await to.execute(
        sql`INSERT INTO ${raw(name)} (${namesOf(columns)}) SELECT * FROM ${rowsOf<Row>(to.engine, types, rows)} r`,
      );
      after = sql`WHERE (${namesOf(key)}) > (${join(key.map(({ alias }) => last[alias]))})`;
    }
  }
}

const namesOf = (columns: Column[]) => raw(columns.map(({ name }) => name).join(", "));
