import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { parseFilter } from "../../api/filters";
import type { Database } from "../../store/db/database";
import { listProjects } from "../../store/queries/list-projects";
import { listTools } from "../../store/queries/list-tools";
import { onEachEngine } from "../../store/testing/engines";
import { NOW, projectIn, success } from "../../store/testing/events";
import { readingCommands } from "./commands";

/** Runs `toolfault tools` against the two routes that it reads. */
async function tools(db: Database, ...args: string[]) {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, "http://localhost");
    const answer = pathname.endsWith("/projects")
      ? { projects: await listProjects(db) }
      : { tools: await listTools(db, parseFilter(Object.fromEntries(searchParams), NOW)) };
    response.setHeader("connection", "close").end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void (server.close(), vi.restoreAllMocks()));
  vi.spyOn(console, "log").mockImplementation(() => {});
  const errors: string[] = [];
  vi.spyOn(console, "error").mockImplementation((line: string) => errors.push(line));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await readingCommands()[0]!.parseAsync(["--url", url, ...args], { from: "user" });
  const code = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { code, stderr: errors.join("\n") };
}

onEachEngine("the tools command", (store) => {
  it("tells of drops since the start of its range, as the API does", async () => {
    const { project, send } = projectIn(store.db);
    await send([success()], { dropped: { sender: "a", reasons: { closed: 7, rejected: 2 } } });
    expect((await listProjects(store.db)).find(({ name }) => name === project)).toMatchObject({
      dropped: 9,
      droppedBy: { closed: 7, rejected: 2 },
    });
    expect(await tools(store.db, "--project", project, "--max-failure-rate", "5%")).toEqual({
      code: 0,
      stderr: expect.stringContaining("dropped 9 calls of this project (closed: 7, rejected: 2)"),
    });
    const later = new Date(NOW + 1).toISOString();
    expect((await tools(store.db, "--project", project, "--from", later)).stderr).toBe("");
  });

  it("does not pass a gate that saw only blocked calls", async () => {
    const { project, send } = projectIn(store.db);
    await send([success({ isError: true, class: "blocked" })]);
    expect(await tools(store.db, "--project", project, "--max-failure-rate", "5%")).toMatchObject({
      code: 2,
    });
  });

  it("does not pass a gate that saw no call", async () => {
    expect(await tools(store.db, "--project", "misspelt", "--max-failure-rate", "5%")).toMatchObject({
      code: 2,
    });
  });
});
