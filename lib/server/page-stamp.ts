import type { Reader } from "../store/db/database";
import { countProjects } from "../store/project-names";
import { pulseOf } from "../store/queries/pulse";

/** Changes when a page must be drawn again: its project has changed, or another has its first call. */
export async function pageStamp(db: Reader, project: string): Promise<string> {
  return `${await pulseOf(db, project)}, projects ${await countProjects(db)}`;
}
