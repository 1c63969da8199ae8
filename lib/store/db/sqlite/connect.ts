import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Mutex, withTimeout } from "async-mutex";
import { Tinypool, type Options } from "tinypool";
import { MINUTE, SECOND } from "../../../core/durations";
import type { Database } from "../database";
import { kyselyOn, type Session } from "../driver";
import { DatabaseUnavailable } from "../errors";
import { lazyClient, TIMEOUT_MS, TRANSACTION_LIMITS } from "../lazy-client";
import { open, run, type Config, type Outcome } from "./connection.js";
import { copyLongLog, emptyLog, WRITER_PRAGMAS } from "./log";

type Run = (text: string, values?: readonly unknown[]) => Promise<Outcome>;

const READER_PRAGMAS = ["query_only = ON"];
/** After this long without a write, the log is emptied. */
const IDLE_MS = 3 * SECOND;
const READER_WAIT_MS = 500;

/** A statement blocks the thread that runs it, so all but quick lookups run in threads of their own. */
export function connectSqlite(file: string): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const writer = threads({ file, pragmas: [...WRITER_PRAGMAS, "wal_autocheckpoint = 0"] }, { maxThreads: 1 });
  // Two, so that one slow page does not hold up the others.
  const reports = threads(
    { file, pragmas: [...READER_PRAGMAS, "cache_size = -8192"] },
    { minThreads: 0, maxThreads: 2, idleTimeout: 30 * MINUTE },
  );
  let lookups: ReturnType<typeof open> | undefined;
  const lookUp: Run = async (text, values = []) =>
    run((lookups ??= open({ file, pragmas: READER_PRAGMAS })), { text, values });
  const [modelReader, modelWriter] = [prismaOn(file, READER_PRAGMAS), prismaOn(file, WRITER_PRAGMAS)];

  // SQLite has one writer at a time. Waiting here, in order, is fairer than its own retries.
  const writeLock = new Mutex();
  const timedWriteLock = withTimeout(writeLock, TIMEOUT_MS, new DatabaseUnavailable("it is busy"));
  const idle = setTimeout(() => void writeLock.runExclusive(() => emptyLog(writer.run)), IDLE_MS).unref();
  const writes = kyselyOn("sqlite", async () => {
    const unlock = await timedWriteLock.acquire();
    return sessionOf(writer.run, () => {
      idle.refresh();
      void copyLongLog(writer.run).then(unlock);
    });
  });

  return Object.assign(
    kyselyOn("sqlite", async () => sessionOf(lookUp)),
    {
      reports: kyselyOn("sqlite", async () => sessionOf(reports.run)),
      write: (work) => writes.transaction().execute(work),
      readModels: modelReader.use,
      writeModels: (work) =>
        timedWriteLock.runExclusive(() =>
          modelWriter.use((client) => client.$transaction(work, TRANSACTION_LIMITS)),
        ),
      rewriteFile: () =>
        writeLock.runExclusive(async () => {
          // Tried first too, so that the file is not written again and again behind one long read.
          if (!(await emptyLog(writer.run, READER_WAIT_MS))) return false;
          await writer.run("VACUUM");
          return emptyLog(writer.run, READER_WAIT_MS);
        }),
      close: () =>
        writeLock.runExclusive(async () => {
          clearTimeout(idle);
          await Promise.all([reports.pool.destroy(), modelReader.close(), modelWriter.close()]);
          lookups?.close();
          // The writer goes last, so that it is the one to fold the log into the file.
          await writer.pool.run(undefined, { name: "close" }).finally(() => writer.pool.destroy());
        }),
    } satisfies Partial<Database>,
  );
}

const sessionOf = (run: Run, release = () => {}): Session => ({ begin: "BEGIN IMMEDIATE", run, release });

function threads(config: Config, options: Options): { pool: Tinypool; run: Run } {
  const pool = new Tinypool({ ...options, filename: new URL("sqlite-worker.js", import.meta.url).href });
  return { pool, run: (text, values = []) => pool.run({ config, statement: { text, values } }) };
}

function prismaOn(file: string, pragmas: string[]) {
  return lazyClient(async () => {
    const { PrismaBetterSqlite3 } = await import("@prisma/adapter-better-sqlite3");
    const { PrismaClient } = await import("../../generated/sqlite/client");
    const client = new PrismaClient({ adapter: new PrismaBetterSqlite3({ url: `file:${file}` }) });
    for (const pragma of pragmas) await client.$queryRawUnsafe(`PRAGMA ${pragma}`);
    return client;
  });
}
