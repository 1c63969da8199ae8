import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Mutex, withTimeout } from "async-mutex";
import type { Sql } from "sql-template-tag";
import { Tinypool, type Options } from "tinypool";
import { MINUTE, SECOND } from "../../../core/durations";
import type { Database, Reader, Transaction } from "../database";
import { lazyClient, TRANSACTION_LIMITS } from "../lazy-client";
import { columnsOf, insertText, objectsOf } from "../table";
import { open, run, type Config, type Outcome, type Task } from "./connection.js";
import { copyLongLog, emptyLog, WRITER_PRAGMAS } from "./log";

type Run = (task: Task) => Promise<Outcome>;

const READER_PRAGMAS = ["query_only = ON"];
const PAUSE = 3 * SECOND;

/** A statement blocks the thread that runs it, so all but quick reads run in threads of their own. */
export function connectSqlite(file: string): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const writer = threads({ file, pragmas: [...WRITER_PRAGMAS, "wal_autocheckpoint = 0"] }, { maxThreads: 1 });
  // Two, so that one slow page does not hold up the others.
  const reports = threads(
    { file, pragmas: [...READER_PRAGMAS, "cache_size = -32768"] },
    { minThreads: 0, maxThreads: 2, idleTimeout: 30 * MINUTE },
  );
  let reader: ReturnType<typeof open> | undefined;
  const [modelReader, modelWriter] = [prismaOn(file, READER_PRAGMAS), prismaOn(file, WRITER_PRAGMAS)];

  const oneAtATime = new Mutex();
  const turns = withTimeout(
    oneAtATime,
    TRANSACTION_LIMITS.maxWait,
    new Error("SQLITE_LOCKED by other writes"),
  );
  const command = (text: string) => writer.run({ text, runs: [[]] });
  const pause = setTimeout(() => void oneAtATime.runExclusive(() => emptyLog(command)), PAUSE).unref();

  return {
    ...readerOn(async (task) => run((reader ??= open({ file, pragmas: READER_PRAGMAS })), task)),
    reports: readerOn(reports.run),
    async write(work) {
      const release = await turns.acquire();
      try {
        await command("BEGIN");
        const result = await work(transactionOn(writer.run));
        await command("COMMIT");
        return result;
      } catch (error) {
        // After some errors SQLite has rolled back already, and refuses to.
        await command("ROLLBACK").catch(() => {});
        throw error;
      } finally {
        pause.refresh();
        void copyLongLog(command).then(release);
      }
    },
    readModels: async (work) => work(await modelReader.get()),
    writeModels: (work) =>
      turns.runExclusive(async () => (await modelWriter.get()).$transaction(work, TRANSACTION_LIMITS)),
    close: () =>
      oneAtATime.runExclusive(async () => {
        clearTimeout(pause);
        await Promise.all([reports.pool.destroy(), modelReader.close(), modelWriter.close()]);
        reader?.close();
        // The writer goes last, so that it is the one to fold the log into the file.
        await writer.pool.run(undefined, { name: "close" }).finally(() => writer.pool.destroy());
      }),
  };
}

function threads(config: Config, options: Options): { pool: Tinypool; run: Run } {
  const pool = new Tinypool({ ...options, filename: new URL("sqlite-worker.js", import.meta.url).href });
  return { pool, run: (task) => pool.run({ config, task }) };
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

const bindable = (value: unknown): unknown => (typeof value === "boolean" ? Number(value) : value);
const taskOf = ({ sql, values }: Sql): Task => ({ text: sql, runs: [values.map(bindable)] });
const rowsIn = <Row>({ columns, rows }: Outcome): Row[] => objectsOf(columns, rows);

function readerOn(run: Run): Reader {
  return { engine: "sqlite", query: async (statement) => rowsIn(await run(taskOf(statement))) };
}

function transactionOn(run: Run): Transaction {
  return {
    ...readerOn(run),
    execute: async (statement) => (await run(taskOf(statement))).changes,
    async insert(table, project, rows, onConflict) {
      if (rows.length === 0) return [];
      const columns = columnsOf(table, rows);
      const source = `VALUES (?, ${columns.map(({ literal }) => literal ?? "?").join(", ")})`;
      const bound = columns.filter(({ literal }) => !literal);
      const runs = rows.map((_row, index) => {
        const values: unknown[] = [project];
        for (const column of bound) values.push(bindable(column.values[index]));
        return values;
      });
      return rowsIn(await run({ text: insertText(table, source, onConflict), runs }));
    },
  };
}
