import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, it, onTestFinished } from "vitest";
import { retentionRequest } from "../api/retention";
import { DAY } from "../core/durations";
import { hashOf } from "../core/ids";
import { formatTime } from "../core/time";
import { openDatabase } from "../store/db/open";
import { eraseProject, setRetention } from "../pipeline/commands";
import { MIGRATIONS, scratchSqlite } from "../store/testing/engines";
import { failure, NOW, pipelineOn, projectIn, runJobs, success } from "../store/testing/events";
import { wipeLoop } from "./wipe-loop";

/** Two projects whose calls share pages. Only the first one's say Marzipan. */
async function twoProjects() {
  const { location, remove } = await scratchSqlite();
  const db = await openDatabase(location, MIGRATIONS);
  onTestFinished(() => db.close().then(remove));
  const [doomed, busy] = [projectIn(db), projectIn(db)];
  const at = formatTime(NOW - 9 * DAY);
  for (let batch = 0; batch < 40; batch++) {
    const calls = (word: string) =>
      Array.from({ length: 25 }, (_, index) => {
        const id = word + hashOf(batch, index);
        const input = `${word} ${"x".repeat((batch * index * 37) % 400)}`;
        return (index % 2 ? failure : success)({ id, at, input, conversation: id });
      });
    await doomed.send(calls("Marzipan"));
    await busy.send(calls("Nougat"));
  }
  const folder = dirname(location.file);
  return {
    db,
    location,
    doomed,
    busy,
    filesWith: (text: string) =>
      readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(text)),
    async runJob() {
      const job = wipeLoop(db);
      for (let step = 0; step < 2; step++) await job.step().then(() => busy.send([success()]));
    },
  };
}

it("leaves no erased text in the files, while another project is busy", async () => {
  const { db, doomed, busy, filesWith } = await twoProjects();
  let isDone: boolean | undefined;
  void eraseProject(pipelineOn(db), doomed.project).then((done) => (isDone = done));
  while (isDone === undefined) await busy.send([success()]);
  expect(isDone).toBe(true);
  expect(filesWith("Marzipan")).toEqual([]);
  expect(filesWith("Nougat")).not.toEqual([]);
});

it("says that an erasure is not done while a backup reads the old pages, and ends it afterwards", async () => {
  const { db, location, doomed, filesWith, runJob } = await twoProjects();
  const backup = new Sqlite(location.file, { readonly: true });
  backup.exec("BEGIN; SELECT count(*) FROM calls");
  expect(await eraseProject(pipelineOn(db), doomed.project)).toBe(false);
  backup.close();
  await runJob();
  expect(filesWith("Marzipan")).toEqual([]);
});

it("leaves nothing of what retention deleted", async () => {
  const { db, doomed, filesWith, runJob } = await twoProjects();
  await setRetention(pipelineOn(db), retentionRequest.parse({ project: doomed.project, callDays: 1 }));
  await runJobs(db);
  await runJob();
  expect(filesWith("Marzipan")).toEqual([]);
});
