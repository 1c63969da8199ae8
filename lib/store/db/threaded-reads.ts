import type { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { Tinypool } from "tinypool";
import { MINUTE } from "../../core/durations";

type Factory = Pick<PrismaBetterSqlite3, "provider" | "adapterName" | "connect">;

const ADAPTER = { provider: "sqlite", adapterName: "toolfault-threaded-reads" } as const;
/** Two, so that one slow page does not hold up the others. */
const THREADS = { minThreads: 0, maxThreads: 2, idleTimeout: 30 * MINUTE };

/** A Prisma adapter that only reads, in worker threads: a SQLite query blocks the thread that runs it. */
export function threadedReads(url: string): Factory {
  const refuse = () => Promise.reject(new Error("This connection only reads."));
  return {
    ...ADAPTER,
    async connect() {
      const pool = new Tinypool({ ...THREADS, filename: new URL("read-worker.js", import.meta.url).href });
      return {
        ...ADAPTER,
        queryRaw: (query) => pool.run({ url, query }).catch(rethrow),
        executeRaw: refuse,
        executeScript: refuse,
        startTransaction: refuse,
        dispose: () => pool.destroy(),
      };
    },
  };
}

/** An error loses its name between threads, and Prisma knows an adapter's by that. */
function rethrow(error: Error): never {
  throw error.cause ? Object.assign(error, { name: "DriverAdapterError" }) : error;
}
