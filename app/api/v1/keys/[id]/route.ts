import { OPERATIONS } from "@/lib/api/operations";
import { DONE } from "@/lib/api/operation";
import { handle } from "@/lib/server/http/handle";
import { revokeKey } from "@/lib/store/keys";

export const DELETE = handle(OPERATIONS.revokeKey, ({ app, filter, id, now }) =>
  revokeKey(app.db, filter.project, id, now).then(() => DONE),
);
