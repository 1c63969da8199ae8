import { groupBrief } from "@/lib/api/briefs";
import { OPERATIONS } from "@/lib/api/operations";
import { handle, orNotFound } from "@/lib/server/http/handle";
import { groupDetail } from "@/lib/pipeline/views/group-detail";

export const GET = handle(OPERATIONS.getGroup, async ({ app, filter, id }) => {
  const detail = orNotFound(await groupDetail(app.db.reports, filter, id), "group");
  return { group: detail.group, brief: groupBrief(detail) };
});
