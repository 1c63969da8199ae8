import type { Filter } from "../../api/filters";
import type { LoopingTool } from "../../api/priorities";
import type { Reader } from "../db/database";
import { total } from "../db/rows";
import { matchingRuns } from "./matching-runs";

/** Each tool's loops added up, those in most conversations first. */
export function loopingTools(db: Reader, filter: Filter): Promise<LoopingTool[]> {
  return matchingRuns(db, filter)
    .select(({ fn, ref }) => [
      "run.tool",
      fn.countAll<number>().as("loops"),
      fn.count<number>("run.conversation").distinct().as("conversations"),
      total(ref("run.turns")).as("turns"),
      total(ref("run.tokens")).as("tokens"),
    ])
    .groupBy("run.tool")
    .orderBy("conversations", "desc")
    .orderBy("run.tool")
    .limit(filter.limit)
    .execute();
}
