import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { setRetention } from "@/lib/pipeline/commands";
import { getRetention } from "@/lib/store/retention/policy";

export const GET = handle(OPERATIONS.getRetention, ({ app, filter }) => getRetention(app.db, filter.project));

export const PUT = handle(OPERATIONS.setRetention, ({ app, body }) => setRetention(app, body));
