// Copies tables by their names in the database, since an old database has other columns than schema.prisma describes.
import { group } from "d3-array";
import { sql } from "kysely";
import type { Reader, Transaction } from "../db/database";
import { rowsOf } from "../db/rows";

interface Column {
  owner: string;
  name: string;
  type: string;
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
  const { rows } = await sql<Column>`
    SELECT t.name AS owner, c.name, c.type, c.pk FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.name <> 'toolfault_migrations' AND t.name NOT LIKE 'sqlite%'`.execute(
    sqlite,
  );
  return [...group(rows, ({ owner }) => owner)].map(([name, columns]) => ({ name, columns }));
}

/** A page at a time, so that memory does not grow with the database. */
export async function copyTables(tables: TableShape[], from: Reader, to: Transaction): Promise<void> {
  for (const { name, columns } of tables) {
    // Aliases, because the driver renames the keys of a row.
    const aliased = columns.map((column, index) => ({ ...column, alias: `c${index}` }));
    const key = aliased.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
    const selection = sql.raw(aliased.map((column) => `${column.name} AS ${column.alias}`).join(", "));
    const typed = sql.raw(aliased.map(({ alias, type }) => `CAST(${alias} AS ${type})`).join(", "));

    for (let after = sql``; ;) {
      const { rows } = await sql<Record<string, string | number | boolean | null>>`
        SELECT ${selection} FROM ${sql.raw(name)} ${after} ORDER BY ${namesOf(key)} LIMIT ${PAGE}`.execute(
        from,
      );
      const last = rows.at(-1);
      if (!last) break;
      await sql`INSERT INTO ${sql.raw(name)} (${namesOf(columns)}) SELECT ${typed} FROM ${rowsOf(to, rows.map(withFlags))} r`.execute(
        to,
      );
      after = sql`WHERE (${namesOf(key)}) > (${sql.join(key.map(({ alias }) => last[alias]))})`;
    }

    /** SQLite gives them as numbers. */
    function withFlags<Row extends Record<string, unknown>>(row: Row): Row {
      const flags = aliased.filter(({ type, alias }) => type === "BOOLEAN" && row[alias] !== null);
      return { ...row, ...Object.fromEntries(flags.map(({ alias }) => [alias, Boolean(row[alias])])) };
    }
  }
}

const namesOf = (columns: Column[]) => sql.raw(columns.map(({ name }) => name).join(", "));
