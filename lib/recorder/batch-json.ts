import type { DropReport } from "../core/event";

/** An `EventBatch` from parts that are JSON already, so that no event is serialised twice. */
export function batchJson(project: string, events: string[], tools: string[], dropped?: DropReport): string {
  const fields = [
    `"project":${JSON.stringify(project)}`,
    `"events":[${events.join(",")}]`,
    `"tools":[${tools.join(",")}]`,
  ];
  if (dropped) fields.push(`"dropped":${JSON.stringify(dropped)}`);
  return `{${fields.join(",")}}`;
}
