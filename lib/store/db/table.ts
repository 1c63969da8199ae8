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

export const namesOf = (keys: readonly string[]): string => keys.map(snakeCase).join(", ");

/** `source` gives the project, and then the table's other columns. */
export function insertText<Row>(table: Table<Row>, source: string, onConflict: string): string {
  return `INSERT INTO ${table.name} (project, ${namesOf(Object.keys(table.columns))}) ${source}
    ON CONFLICT (project, ${namesOf(table.key)}) ${onConflict}`;
}
