import { DONE } from "@/lib/api/operation";
import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { setTriage } from "@/lib/store/triage";

export const PUT = handle(OPERATIONS.triageGroup, async ({ app, id, body: { project, state }, now }) => {
  await setTriage(app.db, { project, id, kind: "group" }, state, now);
  return DONE;
});
