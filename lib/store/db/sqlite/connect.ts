import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Mutex, withTimeout } from "async-mutex";
import type { Sql } from "sql-template-tag";
import { Tinypool, type Options } from "tinypool";
import { MINUTE, SECOND } from "../../../core/durations";
import { columnsOf } from "../columns";
import type { Database, Reader, Transaction } from "../database";
import { fenced } from "../fence";
import { lazyClient, TRANSACTION_LIMITS } from "../lazy-client";
import { insertText, objectsOf, type Table } from "../table";
import { open, run, type Config, type Outcome, type Task } from "./connection.js";
import { copyLongLog, emptyLog, WRITER_PRAGMAS } from "./log";

type Run = (task: Task) => Promise<Outcome>;

const READER_PRAGMAS = ["query_only = ON"];
const QUEUED_STATEMENTS = 100;
const PAUSE = 3 * SECOND;
const READER_WAIT = 500;

/** A statement blocks the thread that runs it, so all but quick reads run in threads of their own. */
export function connectSqlite(file: string): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const writer = threads(
    { file, pragmas: [...WRITER_PRAGMAS, "wal_autocheckpoint = 0"] },
    { maxThreads: 1, concurrentTasksPerWorker: QUEUED_STATEMENTS },
  );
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
  const command = (text: string) => writer.run({ text, values: [] });
  const pause = setTimeout(() => void oneAtATime.runExclusive(() => emptyLog(command)), PAUSE).unref();

  return {
    ...readerOn(async (task) => run((reader ??= open({ file, pragmas: READER_PRAGMAS })), task)),
    reports: readerOn(reports.run),
    async write(work) {
      const release = await turns.acquire();
      try {
        const result = await fenced(writer.run, async (run) => {
          const inTransaction = transactionOn((task) => run({ ...task, needsTransaction: true }));
          return (await Promise.all([run({ text: "BEGIN", values: [] }), work(inTransaction)]))[1];
        });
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
    rewriteFile: () =>
      oneAtATime.runExclusive(async () => {
        // Tried first too, so that the file is not written again and again behind one long read.
        if (!(await emptyLog(command, READER_WAIT))) return false;
        await command("VACUUM");
        return emptyLog(command, READER_WAIT);
      }),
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

const taskOf = ({ sql, values }: Sql): Task => ({ text: sql, values });
const rowsIn = <Row>({ columns, rows }: Outcome): Row[] => objectsOf(columns, rows);

function readerOn(run: Run): Reader {
  return { engine: "sqlite", query: async (statement) => rowsIn(await run(taskOf(statement))) };
}

function transactionOn(run: Run): Transaction {
  return {
    ...readerOn(run),
    execute: async (statement) => (await run(taskOf(statement))).changes[0] ?? 0,
    insert: async (table, project, rows, onConflict) =>
      rows.length === 0 ? [] : rowsIn(await run(insertOf(table, project, rows, onConflict))),
    async insertNew(table, project, rows) {
      if (rows.length === 0) return [];
      // RETURNING would make each insert take half as long again.
      const { changes } = await run(insertOf(table, project, rows, "DO NOTHING"));
      return rows.filter((_row, index) => changes[index]);
    },
  };
}

function insertOf<Row>(table: Table<Row>, project: string, rows: readonly Row[], onConflict: string): Task {
  const columns = columnsOf(table, rows);
  const source = `VALUES (?, ${columns.map(({ literal }) => literal ?? "?").join(", ")})`;
  const lists = columns.filter(({ literal }) => !literal).map(({ values }) => values);
  return { text: insertText(table, source, onConflict), values: [project], lists, runs: rows.length };
}
