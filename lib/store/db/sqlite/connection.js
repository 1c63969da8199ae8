// Plain JavaScript, since a worker thread loads it as it stands.
import Sqlite from "better-sqlite3";

/** @typedef {{ file: string, pragmas: string[] }} Config */
/** @typedef {{ text: string, values: readonly unknown[] }} Statement */
/** @typedef {{ rows: Record<string, unknown>[], numAffectedRows?: bigint }} Outcome */

/** @param {Config} config */
export function open({ file, pragmas }) {
  const db = new Sqlite(file);
  for (const pragma of pragmas) db.pragma(pragma);
  return db;
}

/**
 * Runs a statement. SQLite has no booleans, so they are converted both ways.
 * @param {Sqlite.Database} db
 * @param {Statement} statement
 * @returns {Outcome}
 */
export function run(db, { text, values }) {
  const statement = db.prepare(text);
  const bound = values.map((value) => (typeof value === "boolean" ? Number(value) : value));
  if (!statement.reader) return { rows: [], numAffectedRows: BigInt(statement.run(bound).changes) };
  const rows = /** @type {Outcome["rows"]} */ (statement.all(bound));
  for (const { name, type } of statement.columns()) {
    if (type === "BOOLEAN") for (const row of rows) if (row[name] !== null) row[name] = Boolean(row[name]);
  }
  return { rows };
}
