import type { CallEvent } from "../../core/event";
import type { Reader } from "../../store/db/database";
import { definitionsFor } from "../../store/versions";

/** Adds each definition, as `tools`, to the first exported call that ran with it. An import needs it to find schema errors. */
export function withDefinitions(db: Reader, project: string) {
  const written = new Set<string>();
  return async ({
    calls: events,
  }: {
    calls: Pick<CallEvent, "tool" | "toolVersion" | "at">[];
  }): Promise<object[]> => {
    const calls = events.map(({ tool, toolVersion = null, at }) => ({
      tool,
      toolVersion,
      at: Date.parse(at),
    }));
    const definitionOf = await definitionsFor(db, project, calls);
    return events.map((event, index) => {
      const stored = definitionOf(calls[index]!);
      const key = JSON.stringify([event.tool, stored?.version, event.toolVersion]);
      if (!stored || written.has(key)) return event;
      written.add(key);
      return { ...event, tools: [JSON.parse(stored.json) as unknown] };
    });
  };
}
