import pg from "pg";
import { MINUTE, SECOND } from "../../../core/durations";
import type { PrismaClient } from "../../generated/sqlite/client";
import type { Database } from "../database";
import { kyselyOn } from "../driver";
import { toDatabaseError } from "../errors";
import { lazyClient, TIMEOUT_MS, TRANSACTION_LIMITS } from "../lazy-client";
import { Client } from "./client";
import { takeSession } from "./session";

const DEFAULT_POOL_SIZE = 16;
const REPORT_TIMEOUT_MS = 2 * MINUTE;
/** The database ends a transaction that is silent for this long. Otherwise a server that is cut off keeps its locks for hours. */
const IDLE_TIMEOUT_MS = 15 * SECOND;

/** A lost connection also fails its query. With no listener, the event would end the process. */
const ignore = (): void => {};

export async function connectPostgres(
  { url, poolSize = DEFAULT_POOL_SIZE }: { url: string; poolSize?: number },
  isPatient: boolean,
): Promise<Database> {
  const timeoutMs = isPatient ? undefined : TIMEOUT_MS;
  const poolOf = (max: number) =>
    new pg.Pool({
      Client,
      connectionString: url,
      max,
      connectionTimeoutMillis: TIMEOUT_MS,
      query_timeout: timeoutMs,
    })
      .on("connect", (client) => client.on("error", ignore))
      .on("error", ignore);
  // Each kind of work has its share of the connections, so that none can take them all.
  const share = (part: number) => Math.max(Math.floor(poolSize * part), 1);
  const writes = poolOf(poolSize < 3 ? poolSize : poolSize - share(0.2) - share(0.4));
  const [lookups, reports] = poolSize < 3 ? [writes, writes] : [poolOf(share(0.2)), poolOf(share(0.4))];
  const closePools = () => Promise.all([...new Set([writes, lookups, reports])].map((pool) => pool.end()));

  const { schema, inSchema, isCockroach } = await settingsOf(lookups, url).catch(async (error: unknown) => {
    await closePools();
    throw toDatabaseError(error);
  });
  // `SET LOCAL` ends with its transaction, so a pooler leaks nothing. Older CockroachDB does not have it.
  const local = (setting: string, value: string | number | undefined) =>
    isCockroach || value === undefined ? [] : [`SET LOCAL ${setting} = ${value}`];
  const idleLimit = local("idle_in_transaction_session_timeout", isPatient ? undefined : IDLE_TIMEOUT_MS);
  const on = (pool: pg.Pool, limitMs: number | undefined) => {
    const settings = [
      ...inSchema,
      ...idleLimit,
      // The database goes on with a statement that its client has given up on, unless it has the limit too.
      ...local("statement_timeout", limitMs),
      // Compiling a query takes ten times as long as running it.
      ...local("jit", "off"),
    ];
    return kyselyOn("postgresql", () => takeSession(pool, settings, limitMs));
  };
  const writer = on(writes, timeoutMs);
  const prisma = lazyClient(async () => {
    const { PrismaPg } = await import("@prisma/adapter-pg");
    const { PrismaClient: Models } = await import("../../generated/postgresql/client");
    return new Models({ adapter: new PrismaPg(lookups, { schema }) }) as unknown as PrismaClient;
  });

  // A lookup gets only the setting that it needs, since any setting costs it a transaction.
  const reader = kyselyOn("postgresql", () => takeSession(lookups, inSchema, timeoutMs));

  return Object.assign(reader, {
    reports: on(reports, REPORT_TIMEOUT_MS),
    write: (work) => writer.transaction().execute(work),
    readModels: prisma.use,
    writeModels: (work) =>
      prisma.use((client) =>
        client.$transaction(async (models) => {
          for (const setting of idleLimit) await models.$executeRawUnsafe(setting);
          return work(models);
        }, TRANSACTION_LIMITS),
      ),
    rewriteFile: async () => true,
    close: () => prisma.close().then(closePools).then(ignore),
  } satisfies Partial<Database>);
}

/** The engine, the schema to use, and the statement that selects it if it is not the default. */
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
    isCockroach: version.includes("CockroachDB"),
  };
}
