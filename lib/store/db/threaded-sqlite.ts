// Prisma adapters that run SQLite in worker threads, since a statement blocks the thread that runs it.
import type { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { Mutex } from "async-mutex";
import { Tinypool } from "tinypool";
import { MINUTE } from "../../core/durations";

export type SqliteAdapter = Pick<PrismaBetterSqlite3, "provider" | "adapterName" | "connect">;
type Statement = Parameters<Awaited<ReturnType<SqliteAdapter["connect"]>>["queryRaw"]>[0];

const ADAPTER = { provider: "sqlite", adapterName: "toolfault-threaded-sqlite" } as const;
/** The length of the log, in pages, at which SQLite itself would copy it into the file. */
const LONG_LOG = 1_000;

const plain = (sql: string): Statement => ({ sql, args: [], argTypes: [] });
const refuse = () => Promise.reject(new Error("This connection does not do that."));

export function threadedReader(url: string): SqliteAdapter {
  return {
    ...ADAPTER,
    async connect() {
      // Two, so that one slow page does not hold up the others.
      const pool = poolOf({ minThreads: 0, maxThreads: 2, idleTimeout: 30 * MINUTE });
      return {
        ...statementsOn(pool, { url, readonly: true }),
        startTransaction: refuse,
        dispose: () => pool.destroy(),
      };
    },
  };
}

export function threadedWriter(url: string): SqliteAdapter {
  return {
    ...ADAPTER,
    async connect() {
      const pool = poolOf({ minThreads: 1, maxThreads: 1 });
      const statements = statementsOn(pool, { url, readonly: false });
      const oneAtATime = new Mutex();
      await statements.queryRaw(plain("PRAGMA wal_autocheckpoint = 0"));
      return {
        ...statements,
        async startTransaction() {
          const release = await oneAtATime.acquire();
          await statements.executeRaw(plain("BEGIN")).catch((error: unknown) => {
            release();
            throw error;
          });
          // Prisma sends the COMMIT or ROLLBACK itself, and then calls one of these.
          const end = async () => void checkpoint(statements).finally(release);
          return { ...statements, options: { usePhantomQuery: false }, commit: end, rollback: end };
        },
        dispose: () =>
          oneAtATime.runExclusive(() => pool.run(undefined, { name: "close" })).finally(() => pool.destroy()),
      };
    },
  };
}

/** SQLite would do this inside the commit. The commit is durable without it, so no sender need wait for it. */
async function checkpoint({ queryRaw }: ReturnType<typeof statementsOn>): Promise<void> {
  try {
    const { rows } = await queryRaw(plain("PRAGMA wal_checkpoint(NOOP)"));
    if (Number(rows[0][1]) >= LONG_LOG) await queryRaw(plain("PRAGMA wal_checkpoint(PASSIVE)"));
  } catch {
    // The log keeps the pages, and the next transaction's end tries again.
  }
}

function poolOf(threads: ConstructorParameters<typeof Tinypool>[0]): Tinypool {
  return new Tinypool({ ...threads, filename: new URL("sqlite-worker.js", import.meta.url).href });
}

function statementsOn(pool: Tinypool, config: { url: string; readonly: boolean }) {
  const run = (name: string) => (statement: Statement) =>
    pool.run({ config, statement }, { name }).catch(rethrow);
  return { ...ADAPTER, queryRaw: run("query"), executeRaw: run("execute"), executeScript: refuse };
}

/** An error loses its name between threads, and Prisma knows an adapter's by that. */
function rethrow(error: Error): never {
  throw error.cause ? Object.assign(error, { name: "DriverAdapterError" }) : error;
}
