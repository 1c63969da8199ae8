import type { RunTask } from "../analysis/tasks";
import type { Database } from "../store/db/database";

/** What the pipeline needs from the world. A server passes its `App`. */
export interface Pipeline {
  db: Database;
  runTask: RunTask;
  now(): number;
}
