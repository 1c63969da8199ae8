import { readFileSync } from "node:fs";
import fc from "fast-check";
import sql, { raw } from "sql-template-tag";
import { expect, it } from "vitest";
import { retentionRequest } from "../../api/retention";
import { DAY } from "../../core/durations";
import { formatTime } from "../../core/time";
import { openDatabase } from "../db/open";
import { rebuildStep, requestRebuild } from "../derive/rebuild";
import { createKey } from "../keys";
import { listGroups } from "../queries/list-groups";
import { listProjects } from "../queries/list-projects";
import { listTools } from "../queries/list-tools";
import { MIGRATIONS, onEachEngine, scratchSqlite } from "../testing/engines";
import { failure, NOW, projectIn, success, T0 } from "../testing/events";
import { derivedRows, LIMITED_TOOL, traffic } from "../testing/traffic";
import { ALL_TIME } from "../time-buckets";
import { correctClass } from "../triage";
import { BATCH, PROJECT_TABLES } from "./delete-some";
import { eraseProject } from "./erase";
import { getRetention, setRetention } from "./policy";
import { retentionStep } from "./step";

const daysAgo = (days: number) => formatTime(NOW - days * DAY);
const [TRAFFIC] = fc.sample(traffic({ minTurns: 400, maxTurns: 400 }), { seed: 3, numRuns: 1 });

onEachEngine("retention", (store) => {
  const keep = (project: string, periods: object) =>
    setRetention(store.db, retentionRequest.parse({ project, ...periods }), NOW);
  const rowsIn = (table: string, project: string) =>
    store.db.query(sql`SELECT * FROM ${raw(table)} WHERE project = ${project}`);
  async function finish(now = NOW) {
    while (await retentionStep(store.db, now));
  }

  it("deletes nothing unless it is set", async () => {
    const [kept, other] = [projectIn(store.db), projectIn(store.db)];
    await kept.send([success({ at: daysAgo(9_000), input: 1 })]);
    await keep(other.project, { callDays: 1, rollupDays: 1 });
    await finish();
    expect(await rowsIn("calls", kept.project)).toMatchObject([{ input: "1" }]);
    expect(await getRetention(store.db, kept.project)).toMatchObject({ callDays: null, horizon: null });
  });

  it("drops successes' inputs first, then calls, and rollups last", async () => {
    const { project, send, filter } = projectIn(store.db);
    const pair = (age: number) => [success, failure].map((make) => make({ at: daysAgo(age), input: age }));
    await send([1, 5, 15, 25].flatMap(pair));
    await keep(project, { successInputDays: 3, callDays: 10, rollupDays: 20 });
    await send([success({ at: daysAgo(6), input: 6 })]);
    await finish();
    const inputs = async () =>
      (await rowsIn("calls", project)).map(({ isError, input }) => `${isError} ${input}`).sort();
    expect(await inputs()).toEqual(["false 1", "false null", "false null", "true 1", "true 5"]);
    expect(await listTools(store.db, filter())).toMatchObject([{ calls: 7, faults: 3 }]);
    expect((await listGroups(store.db, filter())).groups).toMatchObject([{ failures: 2, conversations: 1 }]);
    expect((await listProjects(store.db)).find(({ name }) => name === project).firstAt).toBe(daysAgo(20));

    await finish(NOW + 21 * DAY);
    for (const table of Object.keys(PROJECT_TABLES)) expect(await rowsIn(table, project), table).toEqual([]);
  });

  it("works in small batches, also through calls of one time", async () => {
    const { project, send } = projectIn(store.db);
    await send(Array.from({ length: BATCH + 20 }, () => success({ at: daysAgo(5), input: 1 })));
    await keep(project, { successInputDays: 1 });
    const withInput = async () => (await rowsIn("calls", project)).filter(({ input }) => input).length;
    await retentionStep(store.db, NOW);
    expect(await withInput()).toBe(20);
    await finish();
    expect(await withInput()).toBe(0);
    await keep(project, { callDays: 1 });
    await retentionStep(store.db, NOW);
    expect(await rowsIn("calls", project)).toHaveLength(20);
  });

  it("rejects events behind the horizon, which never moves back", async () => {
    const { project, send } = projectIn(store.db);
    await keep(project, { callDays: 10 });
    expect(await keep(project, {})).toMatchObject({ callDays: null, horizon: daysAgo(10) });
    expect(await send([success({ at: daysAgo(11) }), success({ at: daysAgo(10) })])).toEqual({
      accepted: 1,
      duplicates: 0,
      rejected: [{ index: 0, reason: `at: is before ${daysAgo(10)}, the project's retention horizon` }],
    });
  });

  it("keeps frozen rollups through a rebuild, and leaves the rest as if only kept calls had come", async () => {
    const [cut, fresh] = [projectIn(store.db), projectIn(store.db)];
    const horizon = T0 + 20 * DAY;
    await cut.send(TRAFFIC, { tools: [LIMITED_TOOL] });
    await fresh.send(
      TRAFFIC.filter(({ at }) => Date.parse(at) >= horizon),
      { tools: [LIMITED_TOOL] },
    );
    const isFrozen = (row: string) => JSON.parse(row).bucket < horizon;
    async function datedRows(project: string) {
      const rows = await derivedRows(store.db, project);
      return { ...rows, rollups: rows.rollups.filter((row) => JSON.parse(row).width !== ALL_TIME) };
    }
    const frozen = (await datedRows(cut.project)).rollups.filter(isFrozen);
    expect(frozen.length).toBeGreaterThan(0);

    await keep(cut.project, { callDays: 10 });
    const [{ id }] = (await listGroups(store.db, cut.filter())).groups;
    await correctClass(store.db, cut.project, id, "expected");
    await finish();
    await correctClass(store.db, cut.project, id, null);
    await store.db.write((tx) => requestRebuild(tx, sql`project = ${cut.project}`));
    while (await rebuildStep(store.db));

    const expected = await datedRows(fresh.project);
    expect(expected.runs.length).toBeGreaterThan(0);
    expect(await datedRows(cut.project)).toEqual({
      ...expected,
      rollups: [...frozen, ...expected.rollups].sort(),
    });
    const dayByDay = await listTools(store.db, { project: cut.project, from: DAY });
    expect(await listTools(store.db, cut.filter())).toEqual(dayByDay);
  });

  it("takes deleted rollups out of those of all time", async () => {
    const cut = projectIn(store.db);
    await cut.send(TRAFFIC);
    const kept = TRAFFIC.filter(({ at }) => Date.parse(at) >= T0 + 20 * DAY);
    const ofKeptDays = await listTools(store.db, { project: cut.project, from: T0 + 20 * DAY });
    await keep(cut.project, { callDays: 10, rollupDays: 10 });
    await finish();
    expect(await listTools(store.db, cut.filter())).toEqual(ofKeptDays);
    expect(ofKeptDays.reduce((sum, { calls }) => sum + calls, 0)).toBe(kept.length);
  });

  it("refuses periods from someone who has not seen the newest", async () => {
    const { project } = projectIn(store.db);
    const ifPeriods = await keep(project, { callDays: 3_000 });
    await keep(project, { callDays: 4_000, ifPeriods });
    await expect(keep(project, { callDays: 3_000, ifPeriods })).rejects.toMatchObject({ status: 409 });
  });

  it("erases one project, refuses its events meanwhile, and then lets it begin anew", async () => {
    const [erased, other] = [projectIn(store.db), projectIn(store.db)];
    for (const { project, send } of [erased, other]) {
      await send(TRAFFIC, { tools: [LIMITED_TOOL] });
      await createKey(store.db, { project, name: "ci", kind: "write" }, NOW);
    }
    const before = await derivedRows(store.db, other.project);
    await keep(erased.project, { callDays: 1 });
    expect(await eraseProject(store.db, erased.project, 2)).toBe(false);
    await expect(erased.send([success()])).rejects.toMatchObject({ status: 503 });
    await finish();

    for (const table of [...Object.keys(PROJECT_TABLES), "retention"])
      expect(await rowsIn(table, erased.project), table).toEqual([]);
    expect(await derivedRows(store.db, other.project)).toEqual(before);
    await erased.send(TRAFFIC, { tools: [LIMITED_TOOL] });
    expect(await derivedRows(store.db, erased.project)).toEqual(before);
  }, 90_000);
});

it("knows every table", () => {
  const made = MIGRATIONS.flatMap(({ statements }) => statements).flatMap(
    (text) => /^CREATE TABLE (\w+)/.exec(text)?.[1] ?? [],
  );
  const ofNoProject = ["sessions", "destination_holds", "wipe_requests"];
  expect([...Object.keys(PROJECT_TABLES), "projects", "retention", ...ofNoProject].sort()).toEqual(
    made.sort(),
  );
});

it.each([
  [{ callDays: 0 }, "callDays"],
  [{ successInputDays: 9, callDays: 7 }, "successInputDays"],
  [{ callDays: 9, rollupDays: 7 }, "rollupDays"],
  [{ rollupDays: 7 }, "rollupDays"],
])("refuses the periods %j", (periods, field) => {
  expect(retentionRequest.safeParse({ project: "p", ...periods }).error.issues).toMatchObject([
    { path: [field] },
  ]);
});

it("leaves no trace of an erased project in a SQLite file", async () => {
  const scratch = await scratchSqlite();
  const db = await openDatabase(scratch.location, MIGRATIONS);
  const { project, send } = projectIn(db);
  await send([failure({ message: "Ask Marzipan", input: "Marzipan ".repeat(2_000) })]);
  expect(await eraseProject(db, project)).toBe(true);
  await db.close();
  expect(readFileSync(scratch.location.file).includes("Marzipan")).toBe(false);
  await scratch.remove();
});
