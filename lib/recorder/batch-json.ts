import type { DropReport } from "../core/event";

export const BATCH_EVENTS = 500;
export const BATCH_BYTES = 2 * 1024 * 1024;

/** An `EventBatch` from parts that are JSON already, so that no event is serialised twice. */
export function batchJson(
  project: string | undefined,
  events: string[],
  tools: string[],
  dropped?: DropReport,
): string {
  const fields = [`"events":[${events.join(",")}]`, `"tools":[${tools.join(",")}]`];
  if (project !== undefined) fields.unshift(`"project":${JSON.stringify(project)}`);
  if (dropped) fields.push(`"dropped":${JSON.stringify(dropped)}`);
  return `{${fields.join(",")}}`;
}
