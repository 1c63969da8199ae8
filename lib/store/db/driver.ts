import {
  CamelCasePlugin,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type CompiledQuery,
  type DatabaseConnection,
  type QueryResult,
} from "kysely";
import type { Engine, Reader } from "./database";
import { toDatabaseError } from "./errors";

/** One connection of an engine, from when it is taken until it is given back. */
export interface Session {
  /** The statement that starts a transaction. */
  begin: string;
  run(text: string, values: readonly unknown[], inTransaction: boolean): Promise<QueryResult<unknown>>;
  release(): void;
}

const DIALECTS = {
  sqlite: [SqliteAdapter, SqliteQueryCompiler, SqliteIntrospector],
  postgresql: [PostgresAdapter, PostgresQueryCompiler, PostgresIntrospector],
} as const;

/** Kysely on the sessions that `take` gives. The engines' own dialects know neither worker threads nor our errors. */
export function kyselyOn(engine: Engine, take: () => Promise<Session>): Reader {
  const [Adapter, Compiler, Introspector] = DIALECTS[engine];
  const driver = {
    init: async () => {},
    destroy: async () => {},
    acquireConnection: async () => new Connection(await take().catch(rethrow)),
    releaseConnection: async (connection: Connection) => connection.release(),
    beginTransaction: (connection: Connection) => connection.begin(),
    commitTransaction: (connection: Connection) => connection.commit(),
    rollbackTransaction: (connection: Connection) => connection.rollback(),
  };
  return new Kysely({
    plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new Adapter(),
      createQueryCompiler: () => new Compiler(),
      createIntrospector: (db) => new Introspector(db),
    },
  });
}

function rethrow(error: unknown): never {
  throw toDatabaseError(error);
}

class Connection implements DatabaseConnection {
  readonly #session: Session;
  #inTransaction = false;
  /** Why no further statement may run. After a failure an engine may have rolled back, and would commit the next alone. */
  #refusal?: unknown;

  constructor(session: Session) {
    this.#session = session;
  }

  async executeQuery<Row>({
    sql,
    parameters,
  }: Pick<CompiledQuery, "sql" | "parameters">): Promise<QueryResult<Row>> {
    if (this.#refusal) throw this.#refusal;
    try {
      return (await this.#session.run(sql, parameters, this.#inTransaction)) as QueryResult<Row>;
    } catch (error) {
      throw (this.#refusal = toDatabaseError(error));
    }
  }

  streamQuery(): never {
    throw new Error("Queries are paged, not streamed.");
  }

  async begin(): Promise<void> {
    this.#inTransaction = true;
    await this.executeQuery({ sql: this.#session.begin, parameters: [] });
  }

  async commit(): Promise<void> {
    await this.executeQuery({ sql: "COMMIT", parameters: [] });
  }

  /** Its own failure is not reported, since that would hide the error that called for it. */
  async rollback(): Promise<void> {
    await this.#session.run("ROLLBACK", [], true).catch(() => {});
  }

  release(): void {
    this.#session.release();
  }
}
