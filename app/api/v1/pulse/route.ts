import { OPERATIONS } from "@/lib/api/operations";
import { stampOf } from "@/lib/api/projects";
import { handle } from "@/lib/server/http/handle";
import { listProjects } from "@/lib/store/queries/list-projects";

export const GET = handle(OPERATIONS.getPulse, async ({ app, filter }) => ({
  stamp: stampOf((await listProjects(app.db)).find(({ name }) => name === filter.project)),
}));
