import { createDestination, listDestinations } from "@/lib/alerts/destinations";
import { OPERATIONS } from "@/lib/api/operations";
import { alertingOf } from "@/lib/server/alerting";
import { handle } from "@/lib/server/http/handle";

export const GET = handle(OPERATIONS.listDestinations, async ({ app, filter }) => ({
  destinations: await listDestinations(alertingOf(app), filter.project),
}));

export const POST = handle(OPERATIONS.createDestination, ({ app, body }) =>
  createDestination(alertingOf(app), body),
);
