import { DONE } from "@/lib/api/operation";
import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { correctClass } from "@/lib/pipeline/commands";

export const PUT = handle(OPERATIONS.correctGroup, async ({ app, id, body }) => {
  await correctClass(app, body.project, id, body.class);
  return DONE;
});
