import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { createRule, listRules } from "@/lib/store/alerts/rules";

export const GET = handle(OPERATIONS.listAlertRules, async ({ app, filter }) => ({
  rules: await listRules(app.db, filter.project),
}));

export const POST = handle(OPERATIONS.createAlertRule, ({ app, body, now }) => createRule(app.db, body, now));
