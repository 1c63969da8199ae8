import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, it, onTestFinished, vi } from "vitest";
import { deleteDestination, storedDestinations, storeDestination } from "../store/alerts/destinations";
import { decryptRow, encryptStoredSecrets, findKeyProblem } from "../store/alerts/secrets";
import { openDatabase } from "../store/db/open";
import { wipeIfRequested } from "../store/db/wipe";
import { MIGRATIONS, POSTGRES_URL, scratchPostgres } from "../store/testing/engines";
import { keySourceOf } from "./secret-key";
import { readSettings } from "./settings";
import { backUpStore, restoreStore } from "./transfer";
import { query } from "../store/testing/query";

const SECRETS = {
  url: "https://user:Marzipan@hooks.test/T0/Marzipan?sig=Marzipan",
  secret: "whsec_Marzipan",
};
const DESTINATION = { project: "shop", id: "d0", name: "Pager", kind: "webhook", ...SECRETS } as const;
const STORED = 60;

function newFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "toolfault-secrets-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const plainFilesIn = (folder: string) =>
  readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes("Marzipan"));

/** A data folder as release 0.1.0 left it, with enough destinations to fill several pages. */
async function releasedFolder(): Promise<string> {
  const data = newFolder();
  const db = await openDatabase({ file: join(data, "toolfault.db") }, MIGRATIONS.slice(0, 5));
  await db.write(async (tx) => {
    for (let index = 0; index < STORED; index++)
      await query(
        tx,
        sql`INSERT INTO alert_destinations VALUES ('shop', ${`d${index}`}, 'Pager', 'webhook', ${SECRETS.url}, ${SECRETS.secret})`,
      );
  });
  await db.close();
  return data;
}

async function open(data: string, env = {}) {
  const settings = readSettings({ data }, env);
  const [db, keys] = [await openDatabase(settings.location, MIGRATIONS), keySourceOf(settings)];
  onTestFinished(() => db.close());
  return {
    db,
    keys,
    secrets: async () => (await storedDestinations(db, "shop")).map((row) => decryptRow(keys, row)),
  };
}

it("encrypts what 0.1.0 stored under a key in the data folder, and leaves no plain copy", async () => {
  const data = await releasedFolder();
  const { db, keys, secrets } = await open(data);
  await encryptStoredSecrets(db, keys);
  await wipeIfRequested(db);
  expect(plainFilesIn(data)).toEqual([]);
  expect(await secrets()).toEqual(Array(STORED).fill(SECRETS));
  if (process.platform !== "win32") expect(statSync(join(data, "secret-key")).mode & 0o777).toBe(0o600);
});

it("keeps secrets and key out of a backup, and asks for the key after a restore", async () => {
  const [data, backups, restored] = [newFolder(), newFolder(), newFolder()];
  const first = await open(data);
  await storeDestination(first.db, first.keys, DESTINATION);
  const file = join(backups, "backup.db");
  await backUpStore(file, { data });
  expect([...plainFilesIn(data), ...plainFilesIn(backups)]).toEqual([]);
  expect(readFileSync(file).includes(first.keys.read())).toBe(false);

  expect((await restoreStore(file, { data: restored })).keyProblem).toMatch(/\(in shop\).*key is missing/);
  const { db, keys, secrets } = await open(restored);
  await expect(storeDestination(db, keys, { ...DESTINATION, id: "new" })).rejects.toThrow("key is missing");
  expect(existsSync(join(restored, "secret-key"))).toBe(false);
  copyFileSync(join(data, "secret-key"), join(restored, "secret-key"));
  expect([await findKeyProblem(db, keys), await secrets()]).toEqual([undefined, [SECRETS]]);
});

it("starts anew once the destinations of a lost key are deleted", async () => {
  const data = newFolder();
  const { db, keys, secrets } = await open(data);
  await storeDestination(db, keys, DESTINATION);
  rmSync(join(data, "secret-key"));
  await deleteDestination(db, "shop", "d0");
  await storeDestination(db, keys, DESTINATION);
  expect(await secrets()).toEqual([SECRETS]);
});

it("encrypts a backup of 0.1.0 on its way in", async () => {
  const [old, data] = [await releasedFolder(), newFolder()];
  await restoreStore(join(old, "toolfault.db"), { data });
  expect(plainFilesIn(data)).toEqual([]);
  expect(await (await open(data)).secrets()).toEqual(Array(STORED).fill(SECRETS));
});

it.skipIf(!POSTGRES_URL)("asks for the setting before PostgreSQL gets a secret", async () => {
  const [old, data, { location, remove }] = [await releasedFolder(), newFolder(), await scratchPostgres()];
  onTestFinished(() => vi.unstubAllEnvs() && remove());
  const restore = () => restoreStore(join(old, "toolfault.db"), { data });
  vi.stubEnv("TOOLFAULT_DATABASE_URL", location.url);
  const without = await open(data, process.env);
  await expect(storeDestination(without.db, without.keys, DESTINATION)).rejects.toThrow(
    "Set TOOLFAULT_SECRET_KEY",
  );
  await expect(restore()).rejects.toThrow("Set TOOLFAULT_SECRET_KEY");

  vi.stubEnv("TOOLFAULT_SECRET_KEY", "k".repeat(32));
  await restore();
  const { db, keys, secrets } = await open(data, process.env);
  await db.writeModels((models) =>
    models.alertDestination.update({
      where: { project_id: { project: "shop", id: "d0" } },
      data: { ...SECRETS, encrypted: null },
    }),
  );
  await encryptStoredSecrets(db, keys);
  expect(JSON.stringify(await storedDestinations(db, "shop"))).not.toContain("Marzipan");
  expect(await secrets()).toEqual(Array(STORED).fill(SECRETS));
  expect(await findKeyProblem(db, { ...keys, read: () => "x".repeat(32) })).toContain("is not the one");

  await db.writeModels((models) =>
    models.alertDestination.updateMany({ data: { ...SECRETS, encrypted: null } }),
  );
  expect(await findKeyProblem(db, without.keys)).toContain("not encrypted yet. Set TOOLFAULT_SECRET_KEY");
  expect(readdirSync(data)).toEqual([]);
});
