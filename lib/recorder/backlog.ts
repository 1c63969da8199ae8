import type { CallEvent, DropReport, ToolDefinition } from "../core/event";
import { toolVersionOf } from "../core/ids";
import { isObject, parseJson } from "../core/json";
import { entryOf, type Entry } from "./entry";
import { Tally, type Count } from "./tally";

/** Calls that wait outside the queue: those of one spool file, or those that were only counted. */
export interface Backlog {
  entries: Entry[];
  tally: Tally;
  /** What the file's writer lost, and could not report. */
  dropped?: DropReport;
  /** Deletes the spool file, if the backlog came from one. */
  release?: () => void;
}

/** Reads a spool file. A crash can leave half a line at its end. */
export function parseBacklog(text: string): Backlog {
  const batches = text.split("\n").map(parseJson).filter(isObject);
  const all = <Item>(field: string) =>
    batches.flatMap((batch) => batch[field] ?? []).filter(isObject) as unknown[] as Item[];
  const definitions = new Map<string | undefined, string>(
    all<ToolDefinition>("tools").map((tool) => [toolVersionOf(tool), JSON.stringify(tool)]),
  );
  const counts = all<Count>("counts").filter(({ event, calls, taken }) => isObject(event) && taken < calls);
  return {
    entries: all<CallEvent>("events").map((event) => entryOf(event, definitions.get(event.toolVersion))),
    tally: new Tally(counts),
    dropped: all<DropReport>("dropped").at(-1),
  };
}

export function sizeOf({ entries, tally }: Backlog): number {
  return entries.length + tally.size;
}
