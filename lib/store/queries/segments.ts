import sql, { join, raw, type Sql } from "sql-template-tag";
import { rowsOf } from "../db/bulk";
import { all } from "../db/clauses";
import type { Engine } from "../db/database";
import { unbroken, type Segment } from "../time-buckets";

const COLUMNS = { span: "BIGINT", width: "BIGINT", fromAt: "BIGINT", toAt: "BIGINT" } as const;

/** The columns that place a row in time. Only a rollup has a width. */
interface Place {
  time: string;
  width?: string;
}

export const inRollup = (alias: string): Place => ({ time: `${alias}.bucket`, width: `${alias}.width` });

/** `tables WHERE …` for the rows that lie in one of the segments, which is joined to each as `s`. */
export function inSegments(engine: Engine, segments: Segment[], tables: Sql, { time, width }: Place): Sql {
  const isIn = (ofWidth: Sql | number, from: Sql | number, to: Sql | number): Sql =>
    all(
      width !== undefined && sql`${raw(width)} = ${ofWidth}`,
      sql`${raw(time)} >= ${from} AND ${raw(time)} < ${to}`,
    );
  const rows = rowsOf(engine, COLUMNS, segments);
  const joined = sql`s CROSS JOIN ${tables} WHERE ${isIn(raw("s.width"), raw("s.from_at"), raw("s.to_at"))}`;
  if (engine === "sqlite") return sql`${rows} ${joined}`;

  // PostgreSQL reads the whole table unless it sees the ranges as constants. OFFSET makes it unpack a segment once.
  const ranges = unbroken(segments).map((range) => sql`(${isIn(range.width, range.fromAt, range.toAt)})`);
  return sql`(SELECT * FROM ${rows} u OFFSET 0) ${joined} AND (${join([sql`false`, ...ranges], " OR ")})`;
}
