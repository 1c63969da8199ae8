import type { PrismaClient } from "../generated/sqlite/client";

export const TRANSACTION_LIMITS = { maxWait: 30_000, timeout: 120_000 };

/** A Prisma client that is made when it is first used, since that takes longer than the rest of a start. */
export function lazyClient(create: () => Promise<PrismaClient>) {
  let client: Promise<PrismaClient> | undefined;
  return {
    get: () =>
      (client ??= create().catch((error: unknown) => {
        client = undefined;
        throw error;
      })),
    close: async () => (await client)?.$disconnect(),
  };
}
