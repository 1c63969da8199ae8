// Plain JavaScript, since a worker thread loads it as it stands.
import Sqlite from "better-sqlite3";

/** @typedef {{ file: string, pragmas: string[] }} Config */
/** @typedef {{ columns: string[], rows: unknown[][], changes: number }} Outcome */
/** A statement, and the values of each of its runs. @typedef {{ text: string, runs: unknown[][] }} Task */

/** @param {Config} config */
export function open({ file, pragmas }) {
  const db = new Sqlite(file);
  for (const pragma of pragmas) db.pragma(pragma);
  return db;
}

/**
 * @param {Sqlite.Database} db
 * @param {Task} task
 * @returns {Outcome}
 */
export function run(db, { text, runs }) {
  const statement = db.prepare(text);
  if (!statement.reader) {
    let changes = 0;
    for (const values of runs) changes += statement.run(...values).changes;
    return { columns: [], rows: [], changes };
  }
  const columns = statement.raw().columns();
  const rows = /** @type {unknown[][]} */ (runs.flatMap((values) => statement.all(...values)));
  for (const [index, { type }] of columns.entries()) {
    if (type === "BOOLEAN") for (const row of rows) if (row[index] !== null) row[index] = Boolean(row[index]);
  }
  return { columns: columns.map(({ name }) => name), rows, changes: 0 };
}
