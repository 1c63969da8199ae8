import { setImmediate as breathe } from "node:timers/promises";
import sql from "sql-template-tag";
import { ApiError } from "../../api/errors";
import type { Receipt, UncheckedBatch } from "../../api/events";
import { groupBy, uniqueBy } from "../../core/collections";
import { LIMITS } from "../../core/limits";
import { CALLS, isFailure, type CallRow } from "../call-row";
import type { Database, Reader } from "../db/database";
import { Overtaken } from "../db/errors";
import { lockConversations } from "../derive/conversations";
import { judgeFailures } from "../derive/judge-failures";
import { rebuildSome } from "../derive/rebuild";
import { updateRollups } from "../derive/rollups";
import { storeDerived } from "../derive/store-derived";
import { derive, loadSurroundings } from "../derive/update";
import { policyOf, type Policy } from "../retention/policy";
import { checkDefinitions, checkEvents } from "./check-batch";
import { storeDrops } from "./store-drops";
import { countByTool, foldExcessTools } from "./store-tools";
import { storeVersions, versionsInBatch } from "./store-versions";

/** Stores the good events of a batch, with all that derives from them, and resolves after the commit. */
export async function ingest(db: Database, batch: UncheckedBatch, now: number): Promise<Receipt> {
  const { project, events, tools = [], dropped } = batch;
  for (const [what, items] of Object.entries({ events, tools })) {
    if (items.length > LIMITS.batchEvents) {
      throw new ApiError(
        413,
        `A batch may hold ${LIMITS.batchEvents} ${what} at most, and this one has ${items.length}.`,
      );
    }
  }
  const policy = await policyForWriting(db, project);
  const checked = await checkEvents(events, policy);
  const definitions = await checkDefinitions(tools);
  const calls = uniqueBy(checked.good, ({ id }) => id);

  await foldExcessTools(db, project, calls);
  const hasNewVersions = await storeVersions(db, project, versionsInBatch(calls, definitions.good, now));
  const accepted = calls.length > 0 ? await storeCalls(db, project, calls, now) : 0;
  if (dropped) await storeDrops(db, project, dropped, now);
  if (hasNewVersions) await rebuildSome(db, project);

  const receipt: Receipt = {
    accepted,
    duplicates: checked.good.length - accepted,
    rejected: checked.rejected,
  };
  if (definitions.rejected.length > 0) receipt.rejectedTools = definitions.rejected;
  return receipt;
}

async function storeCalls(db: Database, project: string, calls: CallRow[], now: number): Promise<number> {
  const arriving = [...groupBy(calls, ({ conversation }) => conversation)].map(([id, ofConversation]) => ({
    id,
    events: ofConversation.length,
    failedEvents: ofConversation.filter(isFailure).length,
  }));
  // This goes on while the transaction waits for its turn, and is not repeated after a conflict.
  // The pause lets the database get its insert first.
  const judging = breathe().then(() => judgeFailures(db, project, calls.filter(isFailure)));

  const writing = db.write(async (tx) => {
    // The insert is the longest step. It comes before the locks, so that batches that share a conversation do it at once.
    const [{ callsFrom }, fresh, conversations] = await Promise.all([
      policyForWriting(tx, project),
      tx.insertNew(CALLS, project, calls),
      lockConversations(tx, project, arriving),
    ]);
    if (fresh.length === 0) return 0;
    const surroundings = await loadSurroundings(tx, project, { calls: fresh, areNew: true, conversations });
    const { judged, revisions } = await judging;
    const derived = derive(surroundings, judged);
    const [, , , current] = await Promise.all([
      storeDerived(tx, project, derived),
      // From here on a project's batches take turns, so nothing waits for an answer.
      countByTool(tx, project, fresh, revisions),
      tx.execute(sql`
        INSERT INTO projects (name, received_at) VALUES (${project}, ${now})
        ON CONFLICT (name) DO UPDATE SET received_at = excluded.received_at`),
      // Again, now that the project's row is locked.
      policyForWriting(tx, project),
      updateRollups(tx, project, derived.changes, callsFrom),
    ]);
    if (current.callsFrom !== callsFrom) throw new Overtaken("The retention horizon has moved.");
    return fresh.length;
  });
  const [, accepted] = await Promise.all([judging, writing]);
  return accepted;
}

async function policyForWriting(db: Reader, project: string): Promise<Policy> {
  const policy = await policyOf(db, project);
  if (policy.isErasing)
    throw new ApiError(503, "This project is being erased. Send the batch again later.", 5);
  return policy;
}
