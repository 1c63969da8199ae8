import Sqlite from "better-sqlite3";
import { snakeCase } from "es-toolkit";
import pg from "pg";
import type { CallEvent } from "../../lib/core/event";
import { openStore } from "../../lib/server/open-store";
import { toRow, type CallRow } from "../../lib/store/call-row";
import type { Location } from "../../lib/store/db/connect";
import { LONG_LOG_PAGES, WRITER_PRAGMAS } from "../../lib/store/db/sqlite/log";

/** The driver alone, on toolfault's own calls table and indexes. */
export interface Bare {
  /** Makes the rows, and gives the work of writing them, so that only that is timed. */
  writerOf(events: CallEvent[]): () => unknown;
  run(statement: string): Promise<unknown>;
  close(): unknown;
}

const KEYS = Object.keys(
  toRow({ id: "", tool: "", conversation: "", at: "", isError: false }),
) as (keyof CallRow)[];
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

async function barePostgres(url: string): Promise<Bare> {
  const client = new pg.Pool({ connectionString: url });
  const { rows: columns } = await client.query<{ name: string; type: string }>(
    "SELECT column_name AS name, data_type AS type FROM information_schema.columns WHERE table_name = 'calls'",
  );
  const typeOf = (key: string) => columns.find(({ name }) => name === snakeCase(key))!.type;
  const arrays = KEYS.map((key, index) => `$${index + 1}::${typeOf(key)}[]`).join(", ");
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
