import pg from "pg";
import type { PrismaClient } from "../generated/sqlite/client";
import { columnsOf, inKeyOrder } from "./columns";
import type { Database, Reader, Transaction } from "./database";
import { fenced } from "./fence";
import { lazyClient, TRANSACTION_LIMITS } from "./lazy-client";
import { binaryArray } from "./postgres-array";
import { insertText, objectsOf, type Table } from "./table";

const engine = "postgresql";
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** A lost connection also fails its query, or leaves its pool. Unheard, the event would end the process. */
const ignore = (): void => {};

export function connectPostgres(url: string): Database {
  const configOf = (max: number): pg.PoolConfig => ({
    connectionString: url,
    max,
    connectionTimeoutMillis: 5_000,
    // Compiling a query takes ten times as long as running it. CockroachDB has no such setting, and refuses.
    onConnect: (client) => client.on("error", ignore).query("SET jit = off").then(ignore, ignore),
  });
  const poolOf = (config: pg.PoolConfig) => new pg.Pool(config).on("error", ignore);
  const writer = poolOf({ ...configOf(8), pipeline: true });
  const [reader, reports] = [poolOf(configOf(2)), poolOf(configOf(8))];
  const prisma = lazyClient(async () => {
    const { PrismaPg } = await import("@prisma/adapter-pg");
    const { PrismaClient: Client } = await import("../generated/postgresql/client");
    return new Client({ adapter: new PrismaPg(configOf(2)) }) as unknown as PrismaClient;
  });
  return {
    ...readerOn(senderOn(reader)),
    reports: readerOn(senderOn(reports)),
    async write(work) {
      const client = await writer.connect();
      let isBroken = false;
      try {
        await client.query("BEGIN");
        const result = await fenced(senderOn(client), (send) => work(transactionOn(send)));
        await client.query("COMMIT");
        return result;
      } catch (error) {
        await client.query("ROLLBACK").catch(() => (isBroken = true));
        throw error;
      } finally {
        client.release(isBroken);
      }
    },
    readModels: async (work) => work(await prisma.get()),
    writeModels: async (work) => (await prisma.get()).$transaction(work, TRANSACTION_LIMITS),
    rewriteFile: async () => true,
    close: () => Promise.all([writer.end(), reader.end(), reports.end(), prisma.close()]).then(ignore),
  };
}

type Send = (statement: { text: string; values: unknown[] }) => Promise<pg.QueryArrayResult>;

function senderOn(client: pg.Pool | pg.PoolClient): Send {
  return ({ text, values }) => client.query({ text, values, types, rowMode: "array" });
}

function rowsIn<Row>({ fields, rows }: pg.QueryArrayResult): Row[] {
  const columns = fields.map(({ name }) => name);
  return objectsOf(columns, rows);
}

function readerOn(send: Send): Reader {
  return { engine, query: async (statement) => rowsIn(await send(statement)) };
}

function transactionOn(send: Send): Transaction {
  return {
    ...readerOn(send),
    execute: async (statement) => (await send(statement)).rowCount ?? 0,
    insert: async (table, project, rows, onConflict) =>
      rows.length === 0 ? [] : rowsIn(await send(insertOf(table, project, rows, onConflict))),
    async insertNew(table, project, rows) {
      if (rows.length === 0) return [];
      const inserted = await send(insertOf(table, project, rows, "DO NOTHING RETURNING id"));
      const ids = new Set(inserted.rows.flat());
      return rows.filter(({ id }) => ids.has(id));
    },
  };
}

/**
 * Each column travels as one list, and the lists are unpacked side by side.
 * Writers that take row locks in one order cannot deadlock each other.
 */
function insertOf<Row>(table: Table<Row>, project: string, rows: readonly Row[], onConflict: string) {
  const parameters: unknown[] = [project];
  const lists = columnsOf(table, inKeyOrder(table, rows)).map((column) =>
    column.literal
      ? `CAST(${column.literal} AS ${column.type})`
      : `unnest(CAST($${parameters.push(binaryArray(column))} AS ${column.type}[]))`,
  );
  const source = `SELECT CAST($1 AS TEXT), ${lists.join(", ")}`;
  return { text: insertText(table, source, onConflict), values: parameters };
}
