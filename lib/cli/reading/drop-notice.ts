import type { Client } from "../../api/client";
import { parseFilter, type FilterParams } from "../../api/filters";
import { plural } from "../../core/text";
import { oneLine } from "./terminal";

/** What to tell the reader of a list, if a recorder has dropped calls of its project since the range began. */
export async function dropNotice(
  client: Client,
  query: FilterParams,
  hasKey: boolean,
): Promise<string | undefined> {
  const { projects } = await client.call("listProjects");
  const filter = parseFilter({ project: query.project, from: query.from }, Date.now());
  // A project's key sees that project alone.
  const isKeys = hasKey && query.project === undefined && projects.length === 1;
  const project = projects.find(({ name }) => isKeys || name === filter.project);
  if (!project?.lastDroppedAt || Date.parse(project.lastDroppedAt) < (filter.from ?? 0)) return undefined;
  const reasons = Object.entries(project.droppedBy).map(([reason, calls]) => `${oneLine(reason)}: ${calls}`);
  const dropped = `${plural(project.dropped, "call")} of this project (${reasons.join(", ")})`;
  return `Recorders have dropped ${dropped}, most recently at ${project.lastDroppedAt}, so counts are low.`;
}
