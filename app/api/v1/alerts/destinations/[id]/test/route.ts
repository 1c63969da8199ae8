import { testDestination } from "@/lib/alerts/destinations";
import { OPERATIONS } from "@/lib/api/operations";
import { alertingOf } from "@/lib/server/alerting";
import { handle } from "@/lib/server/http/handle";

export const POST = handle(OPERATIONS.testDestination, ({ app, filter, id }) =>
  testDestination(alertingOf(app), filter.project, id),
);
