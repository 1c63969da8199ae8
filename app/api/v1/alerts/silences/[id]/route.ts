import { DONE } from "@/lib/api/operation";
import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { deleteSilence } from "@/lib/store/alerts/silences";

export const DELETE = handle(OPERATIONS.deleteSilence, ({ app, filter, id }) =>
  deleteSilence(app.db, filter.project, id).then(() => DONE),
);
