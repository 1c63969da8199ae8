import Sqlite from "better-sqlite3";
import pg from "pg";
import type { CallEvent } from "../../lib/core/event";
import { openStore } from "../../lib/server/open-store";
import { CALLS, toRow, type CallRow } from "../../lib/store/call-row";
import type { Location } from "../../lib/store/db/connect";
import { LONG_LOG_PAGES, WRITER_PRAGMAS } from "../../lib/store/db/sqlite/log";
import { snakeCase } from "../../lib/store/db/table";

/** The driver alone, on toolfault's own calls table and indexes. */
export interface Bare {
  /** Makes the rows, and gives the work of writing them, so that only that is timed. */
  writerOf(events: CallEvent[]): () => unknown;
  run(statement: string): Promise<unknown>;
  close(): unknown;
}

const KEYS = Object.keys(CALLS.columns) as (keyof CallRow)[];
const INSERT = `INSERT INTO calls (project, ${KEYS.map(snakeCase).join(", ")})`;

export async function openBare(location: Location): Promise<Bare> {
  await (await openStore(location)).close();
  return "file" in location ? bareSqlite(location.file) : barePostgres(location.url);
}

function bareSqlite(file: string): Bare {
  const db = new Sqlite(file);
  for (const pragma of [...WRITER_PRAGMAS, `wal_autocheckpoint = ${LONG_LOG_PAGES}`]) db.pragma(pragma);
  const insert = db.prepare(
    `${INSERT} VALUES ('default'${", ?".repeat(KEYS.length)}) ON CONFLICT DO NOTHING`,
  );
  const insertAll = db.transaction((rows: unknown[][]) => rows.forEach((row) => insert.run(row)));
  return {
    writerOf(events) {
      const rows = events
        .map(toRow)
        .map((row) => KEYS.map((key) => (typeof row[key] === "boolean" ? Number(row[key]) : row[key])));
      return () => insertAll(rows);
    },
    run: async (statement) => db.exec(statement),
    close: () => db.close(),
  };
}

function barePostgres(url: string): Bare {
  const client = new pg.Pool({ connectionString: url });
  const arrays = KEYS.map((key, index) => `$${index + 1}::${CALLS.columns[key]}[]`).join(", ");
  const insert = `${INSERT} SELECT 'default', * FROM unnest(${arrays}) ON CONFLICT DO NOTHING`;
  return {
    writerOf(events) {
      const rows = events.map(toRow);
      const columns = KEYS.map((key) => rows.map((row) => row[key]));
      return () => client.query(insert, columns);
    },
    run: (statement) => client.query(statement),
    close: () => client.end(),
  };
}
