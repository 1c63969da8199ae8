import { findingBrief } from "@/lib/api/briefs";
import { OPERATIONS } from "@/lib/api/operations";
import { handle, orNotFound } from "@/lib/server/http/handle";
import { findingDetail } from "@/lib/store/queries/finding-detail";

export const GET = handle(OPERATIONS.getFinding, async ({ app, filter, id }) => {
  const detail = orNotFound(await findingDetail(await app.readerFor(filter.project), filter, id), "finding");
  return { finding: detail.finding, brief: findingBrief(detail), patched: detail.patched };
});
