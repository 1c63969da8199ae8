import pg from "pg";
import { MINUTE } from "../../../core/durations";
import type { PrismaClient } from "../../generated/sqlite/client";
import type { Database } from "../database";
import { kyselyOn } from "../driver";
import { toDatabaseError } from "../errors";
import { lazyClient, TIMEOUT_MS, TRANSACTION_LIMITS } from "../lazy-client";
import { sessionOn } from "./session";

const DEFAULT_POOL_SIZE = 16;
const REPORT_TIMEOUT_MS = 2 * MINUTE;

/** A lost connection also fails its query. With no listener, the event would end the process. */
const ignore = (): void => {};

export async function connectPostgres(
  { url, poolSize = DEFAULT_POOL_SIZE }: { url: string; poolSize?: number },
  isPatient: boolean,
): Promise<Database> {
  const timeoutMs = isPatient ? undefined : TIMEOUT_MS;
  const poolOf = (max: number) =>
    new pg.Pool({ connectionString: url, max, connectionTimeoutMillis: TIMEOUT_MS, query_timeout: timeoutMs })
      .on("connect", (client) => client.on("error", ignore))
      .on("error", ignore);
  // Each kind of work has its share of the connections, so that none can take them all.
  const share = (part: number) => Math.max(Math.floor(poolSize * part), 1);
  const writes = poolOf(poolSize < 3 ? poolSize : poolSize - share(0.2) - share(0.4));
  const [lookups, reports] = poolSize < 3 ? [writes, writes] : [poolOf(share(0.2)), poolOf(share(0.4))];
  const closePools = () => Promise.all([...new Set([writes, lookups, reports])].map((pool) => pool.end()));

  const { schema, inSchema, withoutJit } = await settingsOf(lookups, url).catch(async (error: unknown) => {
    await closePools();
    throw toDatabaseError(error);
  });
  const on = (pool: pg.Pool, settings: string[], limitMs = timeoutMs) =>
    kyselyOn("postgresql", async () => sessionOn(await pool.connect(), settings, limitMs));
  const writer = on(writes, [...inSchema, ...withoutJit]);
  const prisma = lazyClient(async () => {
    const { PrismaPg } = await import("@prisma/adapter-pg");
    const { PrismaClient: Client } = await import("../../generated/postgresql/client");
    return new Client({ adapter: new PrismaPg(lookups, { schema }) }) as unknown as PrismaClient;
  });

  return Object.assign(on(lookups, inSchema), {
    reports: on(reports, [...inSchema, ...withoutJit], REPORT_TIMEOUT_MS),
    write: (work) => writer.transaction().execute(work),
    readModels: prisma.use,
    writeModels: (work) => prisma.use((client) => client.$transaction(work, TRANSACTION_LIMITS)),
    rewriteFile: async () => true,
    close: () => prisma.close().then(closePools).then(ignore),
  } satisfies Partial<Database>);
}

/** The schema to use, and the statements that set up a transaction. `SET LOCAL` ends with it, so a pooler leaks nothing. */
async function settingsOf(pool: pg.Pool, url: string) {
  const named = URL.parse(url)?.searchParams.get("schema") || undefined;
  const { rows } = await pool.query<{ version: string; schema: string | null }>(
    "SELECT version() AS version, current_schema() AS schema",
  );
  const { version, schema } = rows[0]!;
  const isOther = named !== undefined && named !== schema;
  if (
    isOther &&
    (await pool.query("SELECT 1 FROM pg_namespace WHERE nspname = $1", [named])).rowCount === 0
  ) {
    const create = () => pool.query(`CREATE SCHEMA IF NOT EXISTS ${pg.escapeIdentifier(named)}`);
    // This fails once if another server makes it at the same moment.
    await create().catch(create);
  }
  return {
    schema: named ?? schema ?? undefined,
    inSchema: isOther ? [`SET LOCAL search_path = ${pg.escapeIdentifier(named)}`] : [],
    // Compiling a query takes ten times as long as running it. CockroachDB has no such setting.
    withoutJit: version.includes("CockroachDB") ? [] : ["SET LOCAL jit = off"],
  };
}
