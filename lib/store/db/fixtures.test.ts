import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parseFilter } from "../../api/filters";
import { listRules } from "../alerts/rules";
import { upgradeStoredData } from "../../pipeline/commands";
import { ingest } from "../../pipeline/ingest/ingest";
import { listKeys } from "../keys";
import { listFindings } from "../queries/list-findings";
import { listLoops } from "../../pipeline/views/list-loops";
import { listTools } from "../queries/list-tools";
import { getRetention } from "../retention/policy";
import { MIGRATIONS, scratchSqlite } from "../testing/engines";
import { NOW, pipelineOn, runJobs, success } from "../testing/events";
import { openDatabase } from "./open";

/** One for each release, from scripts/write-fixture.ts. They are never written again. */
const FOLDER = join(import.meta.dirname, "fixtures");
const project = "shop";
const filter = parseFilter({ project }, NOW);

it.each(readdirSync(FOLDER))("opens %s, and keeps its calls and what the user did", async (name) => {
  const { location, remove } = await scratchSqlite();
  copyFileSync(join(FOLDER, name), location.file);
  const db = await openDatabase(location, MIGRATIONS);
  await upgradeStoredData(pipelineOn(db), Infinity);
  await runJobs(db);

  const events = [success({ id: "e0" }), success({ id: "new" })];
  expect(await ingest(pipelineOn(db), { project, events })).toMatchObject({ accepted: 1, duplicates: 1 });
  expect(await listTools(db, filter)).toMatchObject([{ name: "search", calls: 6, failures: 4, faults: 3 }]);
  expect((await listLoops(db, filter, NOW)).loops).toMatchObject([{ turns: 3, ending: "recovered" }]);
  expect((await listFindings(db, filter)).findings).toMatchObject([
    { cause: "misnamed_property", path: "/query", failures: 3, state: "muted" },
  ]);
  expect(await listRules(db, project)).toContainEqual(expect.objectContaining({ name: "Quiet" }));
  expect(await listKeys(db, project)).toMatchObject([{ name: "ci", kind: "read" }]);
  expect(await getRetention(db, project)).toMatchObject({ callDays: 365 });
  await db.close();
  await remove();
});
