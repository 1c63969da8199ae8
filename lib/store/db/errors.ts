import { inspect } from "node:util";

/** Prisma nests the driver's code at a depth that differs by adapter and by kind of call. */
const describe = (error: unknown): string => inspect(error, { depth: 5, maxStringLength: 2_000 });

/** Thrown by a transaction that finds that what it read has changed since. */
export class Overtaken extends Error {}

/** Whether the transaction lost to another one, and would work if run again. */
export function isConflict(error: unknown): boolean {
  return (
    error instanceof Overtaken ||
    /'(40001|40P01|P2034)'|TransactionWriteConflict|SQLITE_BUSY/.test(describe(error))
  );
}

const OUTAGES = {
  "the disk is full": /SQLITE_FULL|ENOSPC|'53100'/,
  "it is busy":
    /SQLITE_(BUSY|LOCKED)|'(40001|40P01|53300|P2024|P2028|P2034|P2037)'|TooManyConnections|TransactionWriteConflict|SocketTimeout/,
  "it cannot be written": /SQLITE_(IOERR|READONLY|CANTOPEN|NOMEM)|'(25006|53200|58\w{3})'/,
  "it cannot be reached":
    /E(CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH)|'(08\w{3}|57P0\d|40003|P100[128]|P1017)'|DatabaseNotReachable|ConnectionClosed|Connection terminated|not queryable|timeout exceeded when trying to connect/,
};

/** Why the database cannot work just now, if that is what the error says. The same request may work later. */
export function outageOf(error: unknown): string | undefined {
  const description = describe(error);
  return Object.entries(OUTAGES).find(([, pattern]) => pattern.test(description))?.[0];
}
