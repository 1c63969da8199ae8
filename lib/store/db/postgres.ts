import pg from "pg";
import type { PrismaClient } from "../generated/sqlite/client";
import type { Database, Reader, Transaction } from "./database";
import { lazyClient, TRANSACTION_LIMITS } from "./lazy-client";
import { columnsOf, insertText, objectsOf, type Table } from "./table";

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
  const poolOf = (max: number) => new pg.Pool(configOf(max)).on("error", ignore);
  const [writer, reader, reports] = [poolOf(8), poolOf(2), poolOf(8)];
  const prisma = lazyClient(async () => {
    const { PrismaPg } = await import("@prisma/adapter-pg");
    const { PrismaClient: Client } = await import("../generated/postgresql/client");
    return new Client({ adapter: new PrismaPg(configOf(2)) }) as unknown as PrismaClient;
  });
  return {
    ...readerOn(reader),
    reports: readerOn(reports),
    async write(work) {
      const client = await writer.connect();
      let isBroken = false;
      try {
        await client.query("BEGIN");
        const result = await work(transactionOn(client));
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
    close: () => Promise.all([writer.end(), reader.end(), reports.end(), prisma.close()]).then(ignore),
  };
}

async function rowsFrom<Row>(
  client: pg.Pool | pg.PoolClient,
  text: string,
  values: unknown[],
): Promise<Row[]> {
  const { fields, rows } = await client.query({ text, values, types, rowMode: "array" });
  return objectsOf(
    fields.map(({ name }) => name),
    rows,
  );
}

function readerOn(client: pg.Pool | pg.PoolClient): Reader {
  return { engine, query: ({ text, values }) => rowsFrom(client, text, values) };
}

function transactionOn(client: pg.PoolClient): Transaction {
  return {
    ...readerOn(client),
    execute: async ({ text, values }) => (await client.query(text, values)).rowCount ?? 0,
    async insert(table, project, rows, onConflict) {
      if (rows.length === 0) return [];
      const parameters = [project];
      // Each column travels as one list, and the lists are unpacked side by side.
      const lists = columnsOf(table, inKeyOrder(table, rows)).map(({ type, values, literal }) => {
        if (literal) return `CAST(${literal} AS ${type})`;
        const json = JSON.stringify(values);
        // Without escapes, JSON differs from an array's literal only by its brackets.
        return json.includes("\\")
          ? `json_array_elements_text(CAST($${parameters.push(json)} AS JSON))`
          : `unnest(CAST($${parameters.push(`{${json.slice(1, -1)}}`)} AS ${type}[]))`;
      });
      const source = `SELECT CAST($1 AS TEXT), ${lists.join(", ")}`;
      return rowsFrom(client, insertText(table, source, onConflict), parameters);
    },
  };
}

/** Writers that take row locks in one order cannot deadlock each other. */
function inKeyOrder<Row>(table: Table<Row>, rows: readonly Row[]): Row[] {
  return rows.toSorted((a, b) => {
    for (const key of table.key) if (a[key] !== b[key]) return a[key] < b[key] ? -1 : 1;
    return 0;
  });
}
