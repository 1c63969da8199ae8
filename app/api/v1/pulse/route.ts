import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { pulseOf } from "@/lib/store/queries/pulse";

export const GET = handle(OPERATIONS.getPulse, async ({ app, filter }) => ({
  stamp: await pulseOf(app.db, filter.project),
}));
