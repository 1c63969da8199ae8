import type { PrismaClient } from "../generated/sqlite/client";
import { toDatabaseError } from "./errors";

/** How long a request waits for the database. An OpenTelemetry exporter gives up after ten seconds, unless it gets a 503. */
export const TIMEOUT_MS = 7_000;
export const TRANSACTION_LIMITS = { maxWait: TIMEOUT_MS, timeout: 120_000 };

/** A Prisma client that is made when it is first used, since that takes longer than the rest of a start. */
export function lazyClient(create: () => Promise<PrismaClient>) {
  let client: Promise<PrismaClient> | undefined;
  return {
    async use<Result>(work: (client: PrismaClient) => Promise<Result>): Promise<Result> {
      try {
        client ??= create().catch((error: unknown) => {
          client = undefined;
          throw error;
        });
        return await work(await client);
      } catch (error) {
        throw toDatabaseError(error);
      }
    },
    close: async () => (await client)?.$disconnect(),
  };
}
