import { ApiError } from "../../api/errors";
import type { Receipt, UncheckedBatch } from "../../api/events";
import { LIMITS } from "../../core/limits";
import { isFailure } from "../call-row";
import type { Database } from "../db/database";
import { judgeFailures } from "../derive/judge-failures";
import { rebuildSome } from "../derive/rebuild";
import { checkDefinitions, checkEvents, type Report } from "./check-batch";
import { claimAliases } from "./claim-aliases";
import { policyForWriting, updateDerived } from "./update-derived";
import { storeDrops } from "./store-drops";
import { storeReports } from "./store-reports";
import { storeSpans } from "./store-spans";
import { foldExcessTools } from "./store-tools";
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
  const checked = await checkEvents(events, policy, now);
  const definitions = await checkDefinitions(tools);
  const calls = checked.good.map(({ call }) => call);

  await foldExcessTools(db, project, calls);
  const hasNewVersions = await storeVersions(db, project, versionsInBatch(calls, definitions.good, now));
  const accepted = calls.length > 0 ? await storeCalls(db, project, checked.good, now) : 0;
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

/** Gives the number of calls that are new. */
async function storeCalls(db: Database, project: string, reports: Report[], now: number): Promise<number> {
  // Before the transaction, so that it holds no lock and is not repeated after a conflict.
  const judgements = await judgeFailures(db, project, reports.map(({ call }) => call).filter(isFailure));
  return db.write(async (tx) => {
    const named = await storeSpans(tx, project, await claimAliases(tx, project, reports));
    const { accepted, ...rows } = await storeReports(tx, project, named);
    await updateDerived(tx, project, rows, now, judgements);
    return accepted;
  });
}
