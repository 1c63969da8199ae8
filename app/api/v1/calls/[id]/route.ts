import { OPERATIONS } from "@/lib/api/operations";
import { handle, orNotFound } from "@/lib/server/http/handle";
import { callDetail } from "@/lib/store/queries/call-detail";

export const GET = handle(OPERATIONS.getCall, async ({ app, filter: { project }, id }) => {
  const { call } = orNotFound(await callDetail(app.db.reports, project, id), "call");
  return { call };
});
