import type { Kysely, Selectable, Transaction as KyselyTransaction } from "kysely";
import type { Prisma } from "../generated/sqlite/client";
import type { Tables } from "../generated/tables";

export type { Tables };

/** CockroachDB speaks PostgreSQL's dialect. */
export type Engine = "sqlite" | "postgresql";

/** A row as prisma/schema.prisma describes it, less its project. */
export type Row<Table extends keyof Tables> = Omit<Selectable<Tables[Table]>, "project">;

export type Reader = Kysely<Tables>;
export type Transaction = KyselyTransaction<Tables>;

/** Prisma's models. The clients of all engines have the same types. */
export type Models = Prisma.TransactionClient;

/** Itself a reader for quick lookups. Calls and reports go through Kysely, and keys, rules and settings through Prisma. */
export interface Database extends Reader {
  /** For pages, lists and exports. Its slow queries hold up neither lookups nor writes. */
  readonly reports: Reader;
  /**
   * A transaction, which resolves after the commit. `work` runs again after a conflict, so it must have no effect outside
   * the database. It must read through `tx` alone: waiting for a second connection can deadlock a pool.
   */
  write<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  readModels<Result>(work: (models: Models) => Promise<Result>): Promise<Result>;
  /** A transaction like that of `write`. */
  writeModels<Result>(work: (models: Models) => Promise<Result>): Promise<Result>;
  /** Writes SQLite's file anew from its rows, and empties its log. False if a reader is in the way. */
  rewriteFile(): Promise<boolean>;
  close(): Promise<void>;
}

export function engineOf(db: Reader): Engine {
  // Not `instanceof`, since Next.js bundles a second copy of Kysely.
  return db.getExecutor().adapter.supportsTransactionalDdl ? "postgresql" : "sqlite";
}
