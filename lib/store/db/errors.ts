import { isObject } from "../../core/json";

/** Thrown by a transaction that finds that what it read has changed since. It is then run again. */
export class WriteConflict extends Error {
  override name = "WriteConflict";
}

/** The database cannot work just now. The same request may work later. */
export class DatabaseUnavailable extends Error {
  override name = "DatabaseUnavailable";
}

// SQLSTATEs, SQLite's and Node's codes, and Prisma's codes and kinds.
const CONFLICT = /^(?:40001|40P01|P2034|TransactionWriteConflict)$/;
const OUTAGES = {
  "the disk is full": /^(?:SQLITE_FULL|ENOSPC|53100)$/,
  "it is busy":
    /^(?:SQLITE_(?:BUSY|LOCKED)\w*|53300|55P03|57014|P2024|P2028|P2037|TooManyConnections|SocketTimeout)$/,
  "it cannot be written": /^(?:SQLITE_(?:IOERR|READONLY|CANTOPEN|NOMEM)\w*|25006|53200|58\w{3})$/,
  "it cannot be reached":
    /^(?:E(?:CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)|08\w{3}|57P0\d|25P03|40003|P100[128]|P1017|DatabaseNotReachable|ConnectionClosed)$/,
  "its certificate is not trusted. Name its CA's file with sslrootcert=FILE in the URL, or use sslmode=no-verify to encrypt without checking":
    /^(?:(?:DEPTH_ZERO_)?SELF_SIGNED_CERT(?:_IN_CHAIN)?|UNABLE_TO_(?:VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT(?:_LOCALLY)?))$/,
  "its certificate is for another host. Put that host in the URL, or use sslmode=no-verify to encrypt without checking":
    /^ERR_TLS_CERT_ALTNAME_INVALID$/,
};

/** `pg` gives no code to a connection that is lost or times out. These are its whole messages for that. */
const NO_ANSWER =
  /^(?:Connection terminated(?: unexpectedly| due to connection timeout)?|timeout exceeded when trying to connect|timeout expired|Query read timeout|Client .{0,40}is not queryable)$/;

/** CockroachDB reports the loss of another node under its code for all unclassified errors, with gRPC's code in the text. */
const UNCLASSIFIED = "XXUUU";
const NODE_LOST =
  /rpc error: code = (?:Unavailable|Canceled|DeadlineExceeded)|no inbound stream connection|breaker open/;

/** A driver's error as one of the two above, where its code says so. Any other is returned as it is. */
export function toDatabaseError(error: unknown): unknown {
  const codes = codesOf(error);
  if (codes.some((code) => CONFLICT.test(code))) return new WriteConflict("it is busy", { cause: error });
  const outage = Object.entries(OUTAGES).find(([, pattern]) => codes.some((code) => pattern.test(code)))?.[0];
  const isLost =
    error instanceof Error &&
    (codes.length === 0
      ? NO_ANSWER.test(error.message)
      : codes.includes(UNCLASSIFIED) && NODE_LOST.test(error.message));
  return outage || isLost
    ? new DatabaseUnavailable(outage ?? "it cannot be reached", { cause: error })
    : error;
}

/** Prisma and the worker threads wrap the driver's error. */
function codesOf(error: unknown, depth = 0): string[] {
  if (!isObject(error) || depth > 5) return [];
  const own = [error.code, error.kind, error.originalCode].filter((code) => typeof code === "string");
  return [
    ...own,
    ...[error.cause, error.meta, error.driverAdapterError].flatMap((inner) => codesOf(inner, depth + 1)),
  ];
}

/** A column is missing, or is still being added or filled. */
export const isColumnNotReady = (error: unknown): boolean =>
  codesOf(error).some((code) => ["42703", "42P10", "55000"].includes(code));

// By name, since Next.js bundles a second copy of these classes.
const isNamed = (error: unknown, name: string): error is Error =>
  error instanceof Error && error.name === name;

export const isConflict = (error: unknown): error is Error => isNamed(error, "WriteConflict");

/** Why the database cannot work just now, if that is what the error says. */
export function outageOf(error: unknown): string | undefined {
  if (isConflict(error)) return "it is busy";
  return isNamed(error, "DatabaseUnavailable") ? error.message : undefined;
}
