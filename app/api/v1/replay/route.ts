import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { replayDefinitions } from "@/lib/store/queries/replay-definitions";

export const POST = handle(OPERATIONS.replay, ({ app, body }) =>
  replayDefinitions(app.db.reports, body.project, body.tools),
);
