import type { ChartMark } from "@/lib/api/charts";
import { versionChanges } from "@/lib/store/queries/version-changes";
import type { View } from "./project-page";

/** The moments to point out on a tool's charts. */
export async function marksOf({ db, filter }: View, tool: string): Promise<ChartMark[]> {
  const changes = await versionChanges(db, filter, tool);
  return changes.map(({ at, version }) => ({
    kind: "version",
    at: Date.parse(at),
    label: `Definition changed to ${version}`,
  }));
}
