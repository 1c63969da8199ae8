import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { eraseProject } from "@/lib/pipeline/commands";

export const DELETE = handle(OPERATIONS.eraseProject, async ({ app, id }) => ({
  done: await eraseProject(app, id),
}));
