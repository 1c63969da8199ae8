import { expect, it } from "vitest";
import { runInThisThread } from "../../analysis/tasks";
import { MINUTE } from "../../core/durations";
import { listJobs } from "../../store/jobs";
import { inProject } from "../../store/projects";
import { listFindings } from "../../store/queries/list-findings";
import { listTools } from "../../store/queries/list-tools";
import { onEachEngine } from "../../store/testing/engines";
import { failure, NOW, pipelineOn, projectIn } from "../../store/testing/events";
import { eraseProject } from "../commands";
import { requestReprocessing } from "./requests";
import { awaitAnalysis, runNextJob } from "./runner";

const SEARCH = {
  name: "search",
  input_schema: { type: "object", properties: { query: { type: "string" } } },
};
const wrongType = () => failure({ input: { query: 7 } });

onEachEngine("jobs", (store) => {
  async function projectWithJob() {
    const made = projectIn(store.db);
    await made.send([wrongType()], { tools: [SEARCH] });
    const findings = async () => (await listFindings(store.db, made.filter())).findings;
    return { ...made, findings, jobs: () => listJobs(store.db, { project: made.project }) };
  }

  /** A server whose step stands still in its task until `resume`. */
  async function stalledStep(project) {
    let [reached, resume] = [];
    const hasReached = new Promise((resolve) => (reached = resolve));
    const runTask = (...task) =>
      new Promise((resolve) => reached((resume = resolve))).then(() => runInThisThread(...task));
    const step = runNextJob({ ...pipelineOn(store.db), runTask }, { project });
    await hasReached;
    return { finish: () => (resume(), step) };
  }

  it("stores findings in the job, and not in the batch or the read", async () => {
    const { project, findings, jobs } = await projectWithJob();
    expect(await findings()).toEqual([]);
    expect(await awaitAnalysis(pipelineOn(store.db), project)).toBe(true);
    expect(await findings()).toMatchObject([{ cause: "wrong_type" }]);
    expect(await jobs()).toEqual([]);
  });

  it("leaves a job to the server that has it, and takes it up once that has gone quiet", async () => {
    const { project, findings, jobs } = await projectWithJob();
    const stalled = await stalledStep(project);
    expect(await runNextJob(pipelineOn(store.db), { project })).toBe(false);
    expect(await runNextJob(pipelineOn(store.db, NOW + MINUTE), { project })).toBe(true);
    expect(await findings()).toHaveLength(1);
    await stalled.finish();
    expect(await jobs()).toEqual([]);
  });

  it("runs a job again that was requested during its step", async () => {
    const { project, send, jobs } = await projectWithJob();
    const stalled = await stalledStep(project);
    await send([wrongType()]);
    await stalled.finish();
    expect(await jobs()).toMatchObject([{ kind: "analyse", leasedUntil: 0 }]);
  });

  it("stores nothing of a step whose project was erased meanwhile", async () => {
    const { project, jobs } = await projectWithJob();
    const stalled = await stalledStep(project);
    await eraseProject(pipelineOn(store.db), project);
    await stalled.finish();
    expect(
      await store.db.selectFrom("findings").select("id").where("project", "=", project).execute(),
    ).toEqual([]);
    expect(await jobs()).toEqual([]);
    expect(
      await store.db.selectFrom("projects").select("name").where("name", "=", project).execute(),
    ).toEqual([]);
  });

  it("ends a pass of reprocessing that is requested again after each step", async () => {
    const { project, send, jobs } = await projectWithJob();
    await send(Array.from({ length: 700 }, wrongType));
    const request = (now) =>
      inProject(store.db, project, (tx) => requestReprocessing(tx, project, ["search"], now));
    await request(NOW);
    for (let step = 1; step <= 3; step++) {
      if (step > 1) await request(NOW + step);
      await runNextJob(pipelineOn(store.db), { project, kinds: ["reprocess"] });
    }
    expect((await jobs()).find(({ kind }) => kind === "reprocess")).toMatchObject({
      cursor: null,
      requestedAt: NOW + 2,
    });
  });

  it("keeps a failing job for later, and lets other tools and readers go on", async () => {
    const { project, send, findings, jobs } = await projectWithJob();
    await send([failure({ tool: "web", class: "unknown_tool" })]);
    const runTask = (name, input) =>
      input.evidence.tool === "search" ? Promise.reject(new Error("broken")) : runInThisThread(name, input);
    const broken = (now) => ({ ...pipelineOn(store.db, now), runTask });
    await expect(runNextJob(broken(NOW), { project })).rejects.toThrow("broken");
    expect(await awaitAnalysis(broken(NOW + MINUTE), project)).toBe(false);
    expect(await findings()).toMatchObject([{ tool: "web" }]);
    expect(await jobs()).toMatchObject([{ subject: "search", attempts: 2 }]);
    expect(await awaitAnalysis(pipelineOn(store.db, NOW + 2 * MINUTE), project)).toBe(true);
    expect(await findings()).toHaveLength(2);
  });

  it("classifies a batch again if a definition arrived while it waited for the project", async () => {
    const { send, filter } = projectIn(store.db);
    const { write } = store.db;
    store.db.write = async (work) => {
      store.db.write = write;
      await send([], { tools: [SEARCH] });
      return write(work);
    };
    await send([wrongType()]);
    expect(await listTools(store.db, filter())).toMatchObject([{ schemaErrors: 1 }]);
  });
});
