import { expect, it } from "vitest";
import { inProject } from "../../store/projects";
import { listGroups } from "../../store/queries/list-groups";
import { onEachEngine } from "../../store/testing/engines";
import { failure, NOW, projectIn, runJobs } from "../../store/testing/events";
import { requestProjectJob } from "./requests";

onEachEngine("redacting what is stored", (store) => {
  it("removes the messages of failures whose input the library left out, and keeps their class", async () => {
    const { project, send, filter } = projectIn(store.db);
    const told = { class: undefined, message: "Customer Marzipan not found", toolUseId: "u" };
    await send([
      failure({ ...told, tool: "never", source: "middleware" }),
      failure({ ...told, tool: "recorded", source: "middleware", input: {} }),
      failure({ ...told, tool: "span", source: "otlp" }),
    ]);
    await inProject(store.db, project, (tx) => requestProjectJob(tx, project, "redact", NOW));
    await runJobs(store.db);
    const { groups } = await listGroups(store.db, filter());
    expect(
      groups.map((group) => `${group.tool} ${group.class} ${group.template.includes("Customer")}`).sort(),
    ).toEqual(["never not_found false", "recorded not_found true", "span not_found true"]);
  });
});
