import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import { listProjects } from "@/lib/store/queries/list-projects";

export const GET = handle(OPERATIONS.listProjects, async ({ app, caller }) => ({
  projects: (await listProjects(app.db)).filter(({ name }) => name === (caller.project ?? name)),
}));
