import type { Sql } from "sql-template-tag";
import type { Prisma } from "../generated/sqlite/client";
import type { Table } from "./table";

/** CockroachDB speaks PostgreSQL's dialect. */
export type Engine = "sqlite" | "postgresql";

/** Prisma's models. The clients of all engines have the same types. */
export type Models = Prisma.TransactionClient;

export interface Reader {
  readonly engine: Engine;
  /** Rows with camelCase keys, and integers as numbers. */
  query<Row>(statement: Sql): Promise<Row[]>;
}

/** Statements run in the order of their calls, and one need not wait for the answer to another. */
export interface Transaction extends Reader {
  execute(statement: Sql): Promise<number>;
  /** Inserts rows with distinct keys. `onConflict` follows `ON CONFLICT (key)`, and may end in `RETURNING`. */
  insert<Row, Returned = Partial<Row>>(
    table: Table<Row>,
    project: string,
    rows: readonly NoInfer<Row>[],
    onConflict: string,
  ): Promise<Returned[]>;
  /** Inserts the rows whose ids are not taken, and gives those. */
  insertNew<Row extends { id: string }>(
    table: Table<Row>,
    project: string,
    rows: readonly Row[],
  ): Promise<Row[]>;
}

/** Calls and their reports are SQL, for speed. Keys and settings go through Prisma, which loads when it is first needed. */
export interface Database extends Reader {
  /** For pages, lists and exports. However slow its queries are, they hold up neither the other reads nor a write. */
  readonly reports: Reader;
  /**
   * A transaction, which resolves after the commit. `work` runs again after a deadlock or a
   * serialization failure, so it must have no effect outside the database.
   */
  write<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  readModels<Result>(work: (models: Models) => Promise<Result>): Promise<Result>;
  /** A transaction like that of `write`. */
  writeModels<Result>(work: (models: Models) => Promise<Result>): Promise<Result>;
  /** Writes SQLite's file anew from its rows, and empties its log. False if a reader is in the way. */
  rewriteFile(): Promise<boolean>;
  close(): Promise<void>;
}
