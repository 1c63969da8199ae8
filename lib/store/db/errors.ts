import { inspect } from "node:util";

/** Prisma nests the driver's code at a depth that differs by adapter and by kind of call. */
const describe = (error: unknown): string => inspect(error, { depth: 5, maxStringLength: 2_000 });

/** Whether the transaction lost to another one, and would work if run again. */
export function isConflict(error: unknown): boolean {
  return /'(40001|40P01|P2034)'|TransactionWriteConflict|SQLITE_BUSY/.test(describe(error));
}
