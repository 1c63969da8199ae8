import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { pageStamp } from "@/lib/server/page-stamp";
import { pulseOf } from "@/lib/store/queries/pulse";

export const GET = handle(OPERATIONS.getPulse, async ({ app, caller, filter }) => ({
  // A key is told nothing of other projects.
  stamp: await (caller.project === undefined ? pageStamp : pulseOf)(app.db, filter.project),
}));
