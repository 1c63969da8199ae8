import { setImmediate as breathe } from "node:timers/promises";
import sql from "sql-template-tag";
import { ApiError } from "../../api/errors";
import type { Receipt, UncheckedBatch } from "../../api/events";
import { groupBy } from "../../core/collections";
import { LIMITS } from "../../core/limits";
import { CALLS, isFailure, type CallRow } from "../call-row";
import type { Database, Reader } from "../db/database";
import { lockConversations } from "../derive/conversations";
import { judgeAll, type Judged } from "../derive/judge";
import { loadKnowledge } from "../derive/knowledge";
import { rebuildSome } from "../derive/rebuild";
import { derive, loadSurroundings, storeDerived, type Surroundings } from "../derive/update";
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
  const checked = checkEvents(events, policy);
  const definitions = checkDefinitions(tools);
  const calls = [...groupBy(checked.good, ({ id }) => id).values()].flatMap((copies) => copies[0] ?? []);

  await foldExcessTools(db, project, calls);
  const hasNewVersions = await storeVersions(db, project, versionsInBatch(calls, definitions.good, now));
  const accepted = calls.length > 0 ? await storeCalls(db, policy, calls, now) : 0;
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

async function storeCalls(db: Database, policy: Policy, calls: CallRow[], now: number): Promise<number> {
  const { project } = policy;
  const failures = calls.filter(isFailure);
  const knowledge = await loadKnowledge(db, project, failures);
  const arriving = [...groupBy(calls, ({ conversation }) => conversation)].map(([id, ofConversation]) => ({
    id,
    events: ofConversation.length,
    failedEvents: ofConversation.filter(isFailure).length,
  }));
  // Kept outside the transaction, which runs again after a conflict.
  let judged: Map<string, Judged> | undefined;
  const deriveFrom = (surroundings: Surroundings, { callsFrom }: Policy) =>
    derive(surroundings, (judged ??= judgeAll(failures, knowledge)), callsFrom);

  return db.write(async (tx) => {
    const conversations = await lockConversations(tx, project, arriving);
    const surroundingsOf = (calls: CallRow[]) =>
      loadSurroundings(tx, project, { calls, areNew: true, conversations });
    const surroundings = await surroundingsOf(calls);
    // While the database inserts the calls, they are derived in the hope that all are new. The pause lets the insert go out.
    const [inserted, hopedFor] = await Promise.all([
      tx.insert(CALLS, project, calls, "DO NOTHING RETURNING id"),
      breathe().then(() => deriveFrom(surroundings, policy)),
    ]);
    if (inserted.length === 0) return 0;
    const ids = new Set(inserted.map(({ id }) => id));
    const fresh = calls.filter(({ id }) => ids.has(id));
    await countByTool(tx, project, fresh, knowledge.revisions);
    await tx.execute(sql`
      INSERT INTO projects (name, received_at) VALUES (${project}, ${now})
      ON CONFLICT (name) DO UPDATE SET received_at = excluded.received_at`);
    // Again, now that the project's row is locked.
    const current = await policyForWriting(tx, project);
    const isAsHoped = fresh.length === calls.length && current.callsFrom === policy.callsFrom;
    await storeDerived(tx, project, isAsHoped ? hopedFor : deriveFrom(await surroundingsOf(fresh), current));
    return fresh.length;
  });
}

async function policyForWriting(db: Reader, project: string): Promise<Policy> {
  const policy = await policyOf(db, project);
  if (policy.isErasing)
    throw new ApiError(503, "This project is being erased. Send the batch again later.", 5);
  return policy;
}
