// Has what a user did to an error group, and links to it, follow its failures into another.
import { group } from "d3-array";
import type { Transaction } from "../store/db/database";
import { countFailures, decisionsOn, recordMove } from "../store/derived/moved-groups";
import { setCorrection, storeTriage } from "../store/triage";
import { requestReprocessing } from "./jobs/requests";

/** One failure's change of group. */
export interface Move {
  tool: string;
  from: string;
  to: string;
}

/** Why failures change groups: the rules changed, more became known of their tool, or a later report told more of one. */
type Reason = "rules" | "tool" | "report";

/** Call it before the moves are stored. */
export async function followGroups(
  tx: Transaction,
  project: string,
  moves: Move[],
  reason: Reason,
  now: number,
): Promise<void> {
  const changed = moves.filter(({ from, to }) => from !== to);
  for (const same of group(changed, ({ from, to }) => from + to).values()) {
    const [{ tool, from, to }] = same as [Move];
    // A later report may tell of another error altogether, so it takes along only what would otherwise be lost.
    if (reason === "report" && (await countFailures(tx, project, from)).failures > same.length) continue;
    await recordMove(tx, project, from, to);
    const { triage, correction } = await decisionsOn(tx, project, tool, from);
    if (!triage && !correction) continue;

    // A few failures that join a larger group must not mute it. Failures that came with a new definition are no such group.
    const old = await countFailures(tx, project, from);
    const joined = await countFailures(tx, project, to, reason === "tool" ? old.lastAt : undefined);
    if (joined.failures > old.failures) continue;

    const own = await decisionsOn(tx, project, tool, to);
    if (triage && !own.triage) await storeTriage(tx, project, { ...triage, problem: to });
    if (!correction || own.correction) continue;
    await setCorrection(tx, project, tool, to, correction.class);
    await requestReprocessing(tx, project, [tool], now);
  }
}
