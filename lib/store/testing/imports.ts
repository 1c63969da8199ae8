import type { CallEvent } from "../../core/event";
import { createPairers, LogReader } from "../../sources/log-reader";
import { jsonLines } from "../../sources/testing/logs";
import { T0 } from "./events";

/** The events of one import of these files, each a list of records. */
export function eventsOfLogs(...files: object[][]): CallEvent[] {
  const events: CallEvent[] = [];
  const pairers = createPairers();
  for (const records of files) {
    const log = new LogReader(pairers, T0, { event: (event) => events.push(event), tools: () => {} });
    log.input.push(jsonLines(records));
    log.input.end();
  }
  return events;
}
