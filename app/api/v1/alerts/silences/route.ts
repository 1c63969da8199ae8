import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { createSilence, listSilences } from "@/lib/store/alerts/silences";

export const GET = handle(OPERATIONS.listSilences, async ({ app, filter, now }) => ({
  silences: await listSilences(app.db, filter.project, now),
}));

export const POST = handle(OPERATIONS.createSilence, ({ app, body, now }) =>
  createSilence(app.db, body, now),
);
