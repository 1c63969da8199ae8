// Plain JavaScript, since a worker thread loads it as it stands.
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";

/** @typedef {Awaited<ReturnType<PrismaBetterSqlite3["connect"]>>} Connection */
/** @typedef {{ config: { url: string, readonly: boolean }, statement: Parameters<Connection["queryRaw"]>[0] }} Task */

/** @type {Connection | undefined} */
let connection;

const connected = async (/** @type {Task} */ { config }) =>
  (connection ??= await new PrismaBetterSqlite3(config).connect());

export const query = async (/** @type {Task} */ task) => (await connected(task)).queryRaw(task.statement);
export const execute = async (/** @type {Task} */ task) => (await connected(task)).executeRaw(task.statement);
export const close = () => connection?.dispose();
