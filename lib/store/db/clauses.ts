import sql, { join, raw, type Sql } from "sql-template-tag";

type Condition = Sql | false | undefined;

/** The conditions that are present, joined by AND. */
export function all(...conditions: Condition[]): Sql {
  const present = conditions.filter((condition) => condition !== false && condition !== undefined);
  return present.length > 0 ? join(present, " AND ") : sql`true`;
}

/** A condition only when a value is given. `column` is SQL of our own, never a user's text. */
export function equals(column: string, value: string | boolean | undefined): Condition {
  return value !== undefined && sql`${raw(column)} = ${value}`;
}

export function within(column: string, { from, to }: { from?: number; to?: number }): Sql {
  return all(
    from !== undefined && sql`${raw(column)} >= ${from}`,
    to !== undefined && sql`${raw(column)} < ${to}`,
  );
}

/** Literal text anywhere in the column, ignoring case. */
export function contains(column: string, text: string): Sql {
  return sql`lower(${raw(column)}) LIKE lower(${`%${text.replace(/[!%_]/g, "!$&")}%`}) ESCAPE '!'`;
}

export function oneOf(column: string, values: readonly string[]): Sql {
  return values.length > 0 ? sql`${raw(column)} IN (${join(values)})` : sql`false`;
}

/** Engines give a sum of integers different types. */
export function total(expression: Sql | string): Sql {
  return sql`CAST(coalesce(sum(${typeof expression === "string" ? raw(expression) : expression}), 0) AS BIGINT)`;
}
