import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { replayDefinitions } from "@/lib/pipeline/views/replay-definitions";

export const POST = handle(OPERATIONS.replay, ({ app, body }) =>
  replayDefinitions(app, body.project, body.tools),
);
