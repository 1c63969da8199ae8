export type ColumnType = "TEXT" | "BIGINT" | "BOOLEAN";
export type Columns<Row> = { readonly [Key in keyof Row]-?: ColumnType };

/** A table whose rows belong to a project. `project` is its first column, and is left out here. */
export interface Table<Row> {
  name: string;
  key: readonly (keyof Row & string)[];
  columns: Columns<Row>;
}

export function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function camelCase(column: string): string {
  return column.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
}

export const namesOf = (keys: readonly string[]): string => keys.map(snakeCase).join(", ");

export interface SentColumn {
  type: ColumnType;
  values: unknown[];
  /** SQL for all the values, if they are all null, zero or false. Most senders leave most columns so. */
  literal?: string;
}

/** Rows turned into columns, in the table's order. */
export function columnsOf<Row>({ columns }: Table<Row>, rows: readonly Row[]): SentColumn[] {
  return (Object.keys(columns) as (keyof Row)[]).map((key) => {
    const values = rows.map((row) => row[key] ?? null);
    const [first] = values;
    const isEmpty = !first && first !== "" && values.every((value) => value === first);
    return { type: columns[key], values, literal: isEmpty ? String(first) : undefined };
  });
}

/** `source` gives the project, and then the table's other columns. */
export function insertText<Row>(table: Table<Row>, source: string, onConflict: string): string {
  return `INSERT INTO ${table.name} (project, ${namesOf(Object.keys(table.columns))}) ${source}
    ON CONFLICT (project, ${namesOf(table.key)}) ${onConflict}`;
}

/** A driver's rows as objects with camelCase keys. */
export function objectsOf<Row>(columns: string[], rows: unknown[][]): Row[] {
  const keys = columns.map(camelCase);
  return rows.map((values) => {
    const row: Record<string, unknown> = {};
    for (let index = 0; index < keys.length; index++) row[keys[index]!] = values[index];
    return row as Row;
  });
}
