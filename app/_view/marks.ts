import type { ChartMark } from "@/lib/api/charts";
import { listAlerts } from "@/lib/store/alerts/alerts";
import { versionChanges } from "@/lib/store/queries/version-changes";
import type { View } from "./project-page";

/** The moments to point out on charts: alerts that fired, and for one tool the changes of its definition. */
export async function marksOf({ db, filter }: View, tool?: string): Promise<ChartMark[]> {
  const [changes, { alerts }] = await Promise.all([
    tool === undefined ? [] : versionChanges(db, filter, tool),
    listAlerts(db, { project: filter.project, from: filter.from, to: filter.to, tool, limit: 100 }),
  ]);
  return [
    ...changes.map(({ at, version }): ChartMark => ({
      kind: "version",
      at: Date.parse(at),
      label: `Definition changed to ${version}`,
    })),
    ...alerts.flatMap(({ firedAt, ruleName, tool: of }): ChartMark[] =>
      firedAt
        ? [{ kind: "alert", at: Date.parse(firedAt), label: of ? `${ruleName}: ${of}` : ruleName }]
        : [],
    ),
  ];
}
