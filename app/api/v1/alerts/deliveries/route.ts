import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { listDeliveries } from "@/lib/store/alerts/outbox";

export const GET = handle(OPERATIONS.listDeliveries, async ({ app, filter }) => ({
  deliveries: await listDeliveries(app.db, filter.project),
}));
