import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { getRetention, setRetention } from "@/lib/store/retention/policy";

export const GET = handle(OPERATIONS.getRetention, ({ app, filter }) => getRetention(app.db, filter.project));

export const PUT = handle(OPERATIONS.setRetention, ({ app, body, now }) => setRetention(app.db, body, now));
