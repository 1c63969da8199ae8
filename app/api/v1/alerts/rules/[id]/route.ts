import { DONE } from "@/lib/api/operation";
import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { deleteRule, updateRule } from "@/lib/store/alerts/rules";

export const PUT = handle(OPERATIONS.updateAlertRule, ({ app, id, body, now }) =>
  updateRule(app.db, id, body, now),
);

export const DELETE = handle(OPERATIONS.deleteAlertRule, ({ app, filter, id }) =>
  deleteRule(app.db, filter.project, id).then(() => DONE),
);
