// Plain JavaScript, since a worker thread loads it as it stands.
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";

/** @typedef {Awaited<ReturnType<PrismaBetterSqlite3["connect"]>>} Connection */

/** @type {Connection | undefined} */
let connection;

/** @param {{ url: string, query: Parameters<Connection["queryRaw"]>[0] }} task */
export default async function read({ url, query }) {
  connection ??= await new PrismaBetterSqlite3({ url, readonly: true }).connect();
  return connection.queryRaw(query);
}
