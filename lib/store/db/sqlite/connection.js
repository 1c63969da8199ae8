// Plain JavaScript, since a worker thread loads it as it stands.
import Sqlite from "better-sqlite3";

/** @typedef {{ file: string, pragmas: string[] }} Config */
/** `changes` counts the rows that each run wrote. @typedef {{ columns: string[], rows: unknown[][], changes: number[] }} Outcome */
/**
 * A statement. Each of its `runs` is given the `values`, and then its own item of each of the `lists`.
 * @typedef {{ text: string, values: unknown[], runs?: number, lists?: unknown[][], needsTransaction?: boolean }} Task
 */

/** @param {unknown} value */
const bindable = (value) => (typeof value === "boolean" ? Number(value) : value);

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
export function run(db, { text, values, runs = 1, lists = [], needsTransaction }) {
  // After some errors SQLite rolls back by itself, and would then commit each waiting statement alone.
  if (needsTransaction && !db.inTransaction) throw new Error("The transaction was rolled back.");
  const statement = db.prepare(text);
  const bound = values.map(bindable);
  const results = Array.from({ length: runs }, (_unused, place) => {
    for (let list = 0; list < lists.length; list++)
      bound[values.length + list] = bindable(lists[list]?.[place]);
    return statement.reader ? statement.raw().all(...bound) : statement.run(...bound).changes;
  });
  if (!statement.reader) return { columns: [], rows: [], changes: /** @type {number[]} */ (results) };
  const columns = statement.columns();
  const rows = /** @type {unknown[][]} */ (results.flat());
  for (const [index, { type }] of columns.entries()) {
    if (type === "BOOLEAN") for (const row of rows) if (row[index] !== null) row[index] = Boolean(row[index]);
  }
  return { columns: columns.map(({ name }) => name), rows, changes: [] };
}
