import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { createKey, listKeys } from "@/lib/store/keys";

export const GET = handle(OPERATIONS.listKeys, async ({ app, filter }) => ({
  keys: await listKeys(app.db, filter.project),
}));

export const POST = handle(OPERATIONS.createKey, ({ app, body, now }) => createKey(app.db, body, now));
