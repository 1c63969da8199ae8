import { DONE } from "@/lib/api/operation";
import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { deleteDestination } from "@/lib/store/alerts/destinations";

export const DELETE = handle(OPERATIONS.deleteDestination, ({ app, filter, id }) =>
  deleteDestination(app.db, filter.project, id).then(() => DONE),
);
