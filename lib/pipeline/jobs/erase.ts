import { requestWipe } from "../../store/db/wipe";
import { deleteJobs } from "../../store/jobs";
import { deleteProject, deleteSome, PROJECT_TABLES, type DataTable } from "../../store/retention/delete-some";
import type { Step } from "./job";

/** Deletes one batch of a project's rows, or at last the project. */
export const eraseStep: Step =
  async ({ project }) =>
  async (tx) => {
    await requestWipe(tx);
    for (const table of Object.keys(PROJECT_TABLES) as DataTable[])
      if (await deleteSome(tx, table, project)) return {};
    await deleteJobs(tx, { project });
    await deleteProject(tx, project);
    return "done";
  };
