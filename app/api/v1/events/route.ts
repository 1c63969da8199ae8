import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { ingest } from "@/lib/store/ingest/ingest";

export const POST = handle(OPERATIONS.sendEvents, ({ app, body, now }) => ingest(app.db, body, now));
