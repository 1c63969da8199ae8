// PostgreSQL as teams run it: behind a pooler, in a schema, with a private CA, and on a network that fails.
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chunk, range } from "es-toolkit";
import fc from "fast-check";
import { sql } from "kysely";
import pg from "pg";
import { describe, expect, it, vi } from "vitest";
import { batchSchema } from "../api/events";
import { parseFilter } from "../api/filters";
import { ingest } from "../pipeline/ingest/ingest";
import { runNextJob } from "../pipeline/jobs/runner";
import { createKey, findKey, listKeys } from "../store/keys";
import { countCalls } from "../store/queries/list-calls";
import { MIGRATIONS, onEachEngine, POSTGRES_URL, scratchPostgres } from "../store/testing/engines";
import { failure, NOW, pipelineOn, runJobs, success } from "../store/testing/events";
import { PGBOUNCER, startPgBouncer } from "../store/testing/pgbouncer";
import { startRelay } from "../store/testing/relay";
import { derivedRows, traffic } from "../store/testing/traffic";
import { backUp } from "../store/transfer/backup";
import { restore } from "../store/transfer/restore";
import { toApiError } from "./http/errors";
import { startLoops } from "./loops";
import { openStore } from "./open-store";
import { readSettings } from "./settings";

const send = (db, events, project = "p") => ingest(pipelineOn(db), batchSchema.parse({ project, events }));
const count = (db) => countCalls(db.reports, parseFilter({ project: "p", range: "90d" }, NOW));
const makeKey = (db) => createKey(db, { project: "p", name: "sender", kind: "write" }, NOW);
const statusOf = (work) =>
  work.then(
    () => 200,
    (error) => toApiError(error).status,
  );

async function rowsAt(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** A new database, and ways to start things that end with the test, the last one first. */
async function setUp({ skip, onTestFinished }) {
  skip(!POSTGRES_URL, "set TOOLFAULT_TEST_DATABASE_URL to run");
  const { location, remove } = await scratchPostgres();
  const folder = mkdtempSync(join(tmpdir(), "toolfault-postgres-"));
  onTestFinished(() => remove().finally(() => rmSync(folder, { recursive: true })));
  return {
    url: location.url,
    folder,
    async open(url, poolSize) {
      const env = { TOOLFAULT_DATABASE_URL: url, TOOLFAULT_DATABASE_POOL_SIZE: poolSize?.toString() };
      const db = await openStore(readSettings({}, env).location);
      onTestFinished(() => db.close());
      return db;
    },
    async pooler(tls) {
      skip(!PGBOUNCER, "install pgbouncer to run");
      const { url, stop } = await startPgBouncer(location.url, tls);
      onTestFinished(stop);
      return url;
    },
    async relay() {
      const relay = await startRelay(location.url);
      onTestFinished(relay.cut);
      return relay;
    },
  };
}

/** Each server runs its jobs, and has four senders that also read and make keys. Every event is sent twice. */
async function expectAllStored(servers, turns) {
  const shape = traffic({ conversations: 12, minTurns: turns, maxTurns: turns });
  // With no inputs there are no patterns to find, which would depend on when the jobs ran.
  const events = fc.sample(shape, { seed: 3, numRuns: 1 })[0].map(({ input, ...event }) => event);
  const batches = chunk(events, 60).map((batch, index, all) => [...batch, ...(all[index + 1] ?? all[0])]);
  const [keys, warnings] = [batches.length, []];
  const stopJobs = startLoops(
    servers.map((db) => ({ name: "Jobs", idleMs: 200, step: () => runNextJob(pipelineOn(db), {}) })),
    (warning) => warnings.push(warning),
  );
  let accepted = 0;
  async function sender(db) {
    for (let batch; (batch = batches.shift());) {
      const [receipt] = await Promise.all([send(db, batch), count(db), makeKey(db)]);
      accepted += receipt.accepted;
    }
  }
  await Promise.all(range(4).flatMap(() => servers.map(sender))).finally(stopJobs);

  const [db] = servers;
  expect(warnings).toEqual([]);
  expect([accepted, await count(db)]).toEqual([events.length, events.length]);
  expect(await listKeys(db, "p")).toHaveLength(keys);
  await send(db, events, "rebuilt");
  await runJobs(db);
  expect(await derivedRows(db, "p")).toEqual(await derivedRows(db, "rebuilt"));
}

describe("behind PgBouncer with a pool of 3", () => {
  it("three servers store everything, and leave no setting behind", { timeout: 90_000 }, async (context) => {
    const { url, open, pooler } = await setUp(context);
    const pooled = await pooler();
    await expectAllStored(await Promise.all(range(3).map(() => open(`${pooled}?schema=faults`))), 1_000);

    // Three open transactions have all three of the pooler's connections.
    const settings = "SELECT name, setting FROM pg_settings WHERE name <> 'application_name' ORDER BY name";
    const clients = range(3).map(() => new pg.Client(pooled));
    context.onTestFinished(() => Promise.all(clients.map((client) => client.end())));
    const untouched = await rowsAt(url, settings);
    for (const client of clients) {
      await client.connect();
      await client.query("BEGIN");
      expect((await client.query(settings)).rows).toEqual(untouched);
    }
  });
});

describe("TOOLFAULT_DATABASE_POOL_SIZE", () => {
  it.for([1, 2, 7])("of %i is enough, and is the number of connections", async (size, context) => {
    const { url, open } = await setUp(context);
    const db = await open(url, size);
    await expectAllStored([db], 100);

    const backend = async (reader) =>
      (await sql`SELECT pg_backend_pid() AS pid, pg_sleep(0.02)`.execute(reader)).rows[0].pid;
    const used = await Promise.all(
      range(8).flatMap(() => [backend(db), backend(db.reports), db.write(backend)]),
    );
    expect(new Set(used).size).toBe(size);
  });

  it.each(["0", "-1", "2.5", "many", " "])("of %j is refused", (size) => {
    expect(() => readSettings({}, { TOOLFAULT_DATABASE_POOL_SIZE: size })).toThrow(
      /^TOOLFAULT_DATABASE_POOL_SIZE.* must be a whole number, 1 or more/,
    );
  });
});

describe("a schema other than public", () => {
  async function expectToWorkIn(schema, url, { url: ownerUrl, folder, open }) {
    const db = await open(url);
    const { key, id } = await makeKey(db);
    expect(await findKey(db, key)).toMatchObject({ id });
    await send(db, [success(), failure()]);
    await runJobs(db);
    expect(await count(db)).toBe(2);
    const schemas = "SELECT DISTINCT schemaname FROM pg_tables WHERE schemaname !~ '^(pg_|information_)'";
    expect(await rowsAt(ownerUrl, schemas)).toEqual([{ schemaname: schema }]);

    const [file, copy] = [join(folder, "backup.db"), `${ownerUrl}?schema=copy`];
    expect(await backUp({ url }, file, MIGRATIONS)).toEqual({ calls: 2 });
    await restore(file, { url: copy }, MIGRATIONS);
    const restored = await open(copy);
    expect([await count(restored), await findKey(restored, key)]).toMatchObject([2, { id }]);
  }

  it("is made and used when the URL names it", async (context) => {
    const setup = await setUp(context);
    await expectToWorkIn("Tool-faults", `${setup.url}?schema=Tool-faults`, setup);
  });

  it("is used when it is the search_path of a role that owns nothing else", async (context) => {
    const role = `toolfault_${randomUUID().slice(0, 8)}`;
    if (POSTGRES_URL) context.onTestFinished(() => rowsAt(POSTGRES_URL, `DROP ROLE ${role}`));
    const setup = await setUp(context);
    const url = Object.assign(new URL(setup.url), { username: role, password: randomUUID() });
    await rowsAt(
      setup.url,
      `CREATE ROLE ${role} LOGIN PASSWORD '${url.password}';
       CREATE SCHEMA faults AUTHORIZATION ${role};
       ALTER ROLE ${role} SET search_path = faults`,
    );
    await expectToWorkIn("faults", url.href, setup);
  });
});

describe("a certificate from a private CA", () => {
  async function setUpTls(context, name) {
    context.skip(Boolean(spawnSync("openssl", ["version"]).error), "install openssl to run");
    const { folder, open, pooler } = await setUp(context);
    const issue = (options) =>
      execFileSync(
        "openssl",
        `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 ${options}`.split(" "),
        { cwd: folder, stdio: "pipe" },
      );
    issue("-subj /CN=ca -keyout ca.key -out ca.pem");
    issue(`-subj /CN=db -keyout db.key -out db.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=${name}`);
    const read = (file) => readFileSync(join(folder, file), "utf8");
    const url = await pooler({ key: read("db.key"), certificate: read("db.pem") });
    return { ca: join(folder, "ca.pem"), openWith: (options) => open(`${url}?${options}`) };
  }

  it("is refused with advice that works", async (context) => {
    const { ca, openWith } = await setUpTls(context, "IP:127.0.0.1");
    await expect(openWith("sslmode=require")).rejects.toThrow(/sslrootcert=FILE.*sslmode=no-verify/);
    for (const advice of [`sslmode=require&sslrootcert=${ca}`, "sslmode=no-verify"]) {
      const db = await openWith(advice);
      await makeKey(db);
      expect(await send(db, [success()])).toMatchObject({ accepted: 1 });
    }
  });

  it("is refused if it is for another host", async (context) => {
    const { ca, openWith } = await setUpTls(context, "DNS:localhost");
    await expect(openWith(`sslmode=require&sslrootcert=${ca}`)).rejects.toThrow("for another host");
  });
});

describe.concurrent("a database that hangs", { timeout: 60_000 }, () => {
  /** An OpenTelemetry exporter waits for ten seconds. */
  async function expect503InTime(work) {
    const late = new Promise((resolve) => setTimeout(resolve, 10_000, "no answer").unref());
    expect(await Promise.race([statusOf(work), late])).toBe(503);
  }

  async function setUpRelay(context, poolSize) {
    const setup = await setUp(context);
    const relay = await setup.relay();
    const db = await setup.open(relay.url, poolSize);
    context.onTestFinished(relay.resume);
    return { ...setup, relay, db };
  }

  it("gives every sender a 503, on open connections and new ones", async (context) => {
    const { relay, db } = await setUpRelay(context);
    const { key } = await makeKey(db);
    relay.hang();
    await Promise.all(
      range(10).flatMap(() => [findKey(db, key), send(db, [success()])].map(expect503InTime)),
    );
    relay.resume();
    expect(await findKey(db, key)).toBeDefined();
    expect(await send(db, [success()])).toMatchObject({ accepted: 1 });
  });

  it("gives a 503 in the middle of a batch, and stores it once when it is sent again", async (context) => {
    const { relay, db } = await setUpRelay(context);
    const events = [success(), failure()];
    relay.hang('insert into "rollups"');
    await expect503InTime(send(db, events));
    relay.resume();
    expect(await send(db, events)).toMatchObject({ accepted: 2 });
    expect(await count(db)).toBe(2);
  });

  it("gives a 503 in the middle of making a key, and does not commit that key later", async (context) => {
    const { relay, db } = await setUpRelay(context, 1);
    relay.hang("INSERT INTO");
    await expect503InTime(makeKey(db));
    relay.resume();
    const { id } = await makeKey(db);
    expect(await listKeys(db, "p")).toMatchObject([{ id }]);
  });

  it("frees the project that a server had locked when it was cut off", async (context) => {
    const { url, open, relay, db } = await setUpRelay(context);
    const other = await open(url, 3);
    relay.hang('insert into "rollups"');
    await expect503InTime(send(db, [success()]));
    await vi.waitFor(() => send(other, [success()]), { timeout: 25_000 });
    expect(await count(other)).toBe(1);
  });

  it("gives a 503 to senders that queue behind a lock, and leaves none of them waiting", async (context) => {
    const { url, open } = await setUp(context);
    const db = await open(url, 3);
    const holder = new pg.Client(url);
    await holder.connect();
    context.onTestFinished(() => holder.end());
    await holder.query("BEGIN; LOCK projects IN EXCLUSIVE MODE");
    const waiting = () =>
      rowsAt(
        url,
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
      );

    const first = expect503InTime(send(db, [success()]));
    // The second waits for the one connection, and then for the lock.
    await new Promise((resolve) => setTimeout(resolve, 1_500));
    await Promise.all([first, expect503InTime(send(db, [success()]))]);
    await vi.waitFor(async () => expect(await waiting()).toEqual([]), { timeout: 10_000 });
  });
});

onEachEngine("an error that only mentions ECONNREFUSED", (store) => {
  it("is a 500, and is logged", async ({ onTestFinished }) => {
    const log = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => log.mockRestore());
    const fail = () => Promise.reject(new Error("connect ECONNREFUSED 127.0.0.1:5432"));
    const statuses = [
      await statusOf(fail()),
      await statusOf(store.db.write(fail)),
      await statusOf(store.db.writeModels(fail)),
      await statusOf(sql`SELECT * FROM "ECONNREFUSED"`.execute(store.db)),
    ];
    expect(statuses).toEqual([500, 500, 500, 500]);
    expect(log.mock.calls.join("\n").match(/^.*ECONNREFUSED/gm)).toHaveLength(4);
  });
});
