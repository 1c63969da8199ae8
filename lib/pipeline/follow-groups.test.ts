import { expect, it } from "vitest";
import { listGroups } from "../store/queries/list-groups";
import { onEachEngine } from "../store/testing/engines";
import { NOW, pipelineOn, projectIn, runJobs, success } from "../store/testing/events";
import { setTriage } from "../store/triage";
import { correctClass } from "./commands";

const tools = [
  { name: "search", input_schema: { type: "object", properties: { query: { type: "string" } } } },
];
/** Its class is `unknown` until a schema shows that its input is wrong. */
const vague = (fields = {}) => success({ isError: true, message: "Zorp.", input: { query: 7 }, ...fields });

onEachEngine("what a user did to a group", (store) => {
  async function projectWith(events, rest) {
    const { project, send, filter } = projectIn(store.db);
    const groups = () => runJobs(store.db).then(async () => (await listGroups(store.db, filter())).groups);
    await send(events, rest);
    const [{ id }] = await groups();
    return {
      project,
      send,
      groups,
      id,
      mute: () => setTriage(store.db, { project, id, kind: "group" }, "muted", NOW),
    };
  }

  it("follows it when a definition arrives with more such failures", async () => {
    const { send, groups, mute } = await projectWith([vague(), vague()]);
    await mute();
    await send([vague(), vague(), vague()], { tools });
    expect(await groups()).toMatchObject([{ class: "invalid_input", failures: 5, state: "muted" }]);
  });

  it("follows its only failure when a later report regroups that, and not one of many", async () => {
    for (const [others, state] of [
      [0, "muted"],
      [1, "open"],
    ]) {
      const [first, ...rest] = Array.from({ length: 1 + others }, () => vague({ input: undefined }));
      const { send, groups, mute } = await projectWith([first, ...rest], { tools });
      await mute();
      await send([{ ...first, input: { query: 7 } }]);
      expect((await groups()).find((group) => group.class === "invalid_input")).toMatchObject({ state });
    }
  });

  it("can be taken back under the group's new id", async () => {
    const { project, send, groups, id } = await projectWith([vague()]);
    await correctClass(pipelineOn(store.db), project, id, "expected");
    await send([], { tools });
    const [moved] = await groups();
    expect([moved.class, moved.id === id]).toEqual(["expected", false]);
    await correctClass(pipelineOn(store.db), project, moved.id, null);
    expect(await groups()).toMatchObject([{ class: "invalid_input" }]);
  });
});
