import sql, { join, type Sql } from "sql-template-tag";
import type { Database } from "../db/database";
import { takeFromTotals, type RollupRow } from "../derive/rollups";
import { ALL_TIME, ROLLUP_WIDTHS } from "../time-buckets";
import { deleteSome } from "./delete-some";

const DATED_WIDTHS = ROLLUP_WIDTHS.filter((width) => width !== ALL_TIME);

/** The rollups behind a horizon, which leaves out those of all time. */
export const bucketsBefore = (time: number): Sql =>
  sql`width IN (${join(DATED_WIDTHS)}) AND bucket < ${time}`;

/** Deletes the oldest rollups, and what they count from those of all time. Tells whether there were any. */
export function expireRollups(db: Database, project: string, horizon: number): Promise<boolean> {
  return deleteSome<RollupRow>(db, "rollups", project, bucketsBefore(horizon), (tx, deleted) =>
    takeFromTotals(tx, project, deleted),
  );
}
