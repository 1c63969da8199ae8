import type { Sql } from "sql-template-tag";
import type { Prisma } from "../generated/sqlite/client";

/** CockroachDB speaks PostgreSQL's dialect. */
export type Engine = "sqlite" | "postgresql";

export interface Reader {
  readonly engine: Engine;
  /** Prisma's models. The clients of all engines have the same types. */
  readonly models: Prisma.TransactionClient;
  /** Rows with camelCase keys, and integers as numbers. */
  query<Row>(statement: Sql): Promise<Row[]>;
}

export interface Transaction extends Reader {
  execute(statement: Sql): Promise<number>;
}

export interface Database extends Reader {
  /** For pages, lists and exports. However slow its queries are, they hold up neither the other reads nor a write. */
  readonly reports: Reader;
  /**
   * The only way to write. Resolves after the commit. `work` runs again after a deadlock or a
   * serialization failure, so it must have no effect outside the database.
   */
  write<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
