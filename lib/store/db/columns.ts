import type { ColumnType, Table } from "./table";

type Value = string | number | boolean | null;
type ColumnReader = (rows: readonly unknown[]) => Value[];

export interface SentColumn {
  type: ColumnType;
  values: Value[];
  /** SQL for all the values, if they are all null, zero or false. Most senders leave most columns so. */
  literal?: string;
}

const readers = new Map<string, ColumnReader>();

/** V8 reads `row.id` many times as fast as `row[key]`, so each column gets a function of its own. */
function valuesOf<Row>(table: Table<Row>, key: string, rows: readonly Row[]): Value[] {
  const compile = () => new Function("rows", `return rows.map((row) => row.${key} ?? null)`) as ColumnReader;
  const name = `${table.name}.${key}`;
  if (!readers.has(name)) readers.set(name, compile());
  return readers.get(name)!(rows);
}

/** Rows turned into columns, in the table's order. */
export function columnsOf<Row>(table: Table<Row>, rows: readonly Row[]): SentColumn[] {
  return Object.entries<ColumnType>(table.columns).map(([key, type]) => {
    const values = valuesOf(table, key, rows);
    const [first] = values;
    const isEmpty = !first && first !== "" && values.every((value) => value === first);
    return { type, values, literal: isEmpty ? String(first) : undefined };
  });
}

export function inKeyOrder<Row>(table: Table<Row>, rows: readonly Row[]): Row[] {
  const keys = table.key.map((key) => valuesOf(table, key, rows));
  const compare = (a: number, b: number): number => {
    for (const key of keys) if (key[a] !== key[b]) return key[a]! < key[b]! ? -1 : 1;
    return 0;
  };
  return [...rows.keys()].sort(compare).map((place) => rows[place]!);
}
