import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { switchRule } from "@/lib/store/alerts/rules";

export const PUT = handle(OPERATIONS.switchAlertRule, ({ app, id, body, now }) =>
  switchRule(app.db, id, body, now),
);
