import { sql, type Expression } from "kysely";
import { engineOf, type Reader } from "../db/database";
import { rowsOf } from "../db/rows";
import { unbroken, type Segment } from "../time-buckets";
import { all, eb, within, type Condition } from "./filter";

const EMPTY: Segment = { span: 0, width: 0, fromAt: 0, toAt: 0 };

/** The segments as the table `s`. Select from it first: SQLite keeps the order of a CROSS JOIN, and so reads only their ranges. */
export function segmentRows(db: Reader, segments: Segment[]) {
  const rows = rowsOf(db, segments.length > 0 ? segments : [EMPTY]);
  // OFFSET makes PostgreSQL unpack each segment once, and not once for each joined row.
  return (engineOf(db) === "sqlite" ? rows : sql<Segment>`(SELECT * FROM ${rows} u OFFSET 0)`).as("s");
}

/** The row lies in the segment `s`. Only a rollup has a `width`. */
export function inSegment(
  db: Reader,
  segments: Segment[],
  time: Expression<number>,
  width?: Expression<number>,
): Condition {
  const ranges = unbroken(segments).map((range) =>
    all(width && eb(width, "=", range.width), within(time, { from: range.fromAt, to: range.toAt })),
  );
  return all(
    width && sql<boolean>`${width} = s.width`,
    sql<boolean>`${time} >= s.from_at AND ${time} < s.to_at`,
    // PostgreSQL reads the whole table unless it also sees the ranges as constants.
    engineOf(db) !== "sqlite" && eb.or(ranges),
  );
}
