import { sql } from "kysely";
import type { Alert, Resolution, RuleKind, Sighting } from "../../api/alerts";
import type { Filter } from "../../api/filters";
import type { Proportion } from "../../core/statistics";
import { formatTime } from "../../core/time";
import type { Reader, Tables, Transaction } from "../db/database";
import { deleteRows, upsertRows } from "../db/rows";
import { cursorAt, positionOf } from "../queries/cursor";
import { all } from "../queries/filter";

export interface StoredAlert {
  id: string;
  rule: string;
  /** What the alert is about: a tool, a finding, or the whole project. */
  subject: string;
  state: Alert["state"];
  startedAt: number;
  firedAt: number | null;
  /** Since when its condition has not held. */
  clearSince: number | null;
  resolvedAt: number | null;
  notifiedAt: number | null;
  details: Sighting & {
    ruleName: string;
    kind: RuleKind;
    silenced: boolean;
    /** The tool's past as it was when the alert began. */
    past?: Proportion;
    /** A hash of the rule's condition when it last held. */
    condition?: string;
    resolution?: Resolution;
  };
}

const fromRow = ({ project, tool, ...row }: Tables["alerts"]): StoredAlert => ({
  ...row,
  details: JSON.parse(row.details) as StoredAlert["details"],
});

export function toAlert(project: string, alert: StoredAlert): Alert {
  const { id, rule, state, startedAt, firedAt, resolvedAt } = alert;
  const { past, condition, resolution = null, ...details } = alert.details;
  const timeOf = (at: number | null) => (at === null ? null : formatTime(at));
  return {
    id,
    project,
    rule,
    state,
    ...details,
    startedAt: formatTime(startedAt),
    firedAt: timeOf(firedAt),
    resolvedAt: timeOf(resolvedAt),
    resolution,
  };
}

/** The pending and firing ones, oldest first. */
export async function activeAlerts(db: Reader, project: string): Promise<StoredAlert[]> {
  const rows = await db
    .selectFrom("alerts")
    .selectAll()
    .where("project", "=", project)
    .where("state", "in", ["pending", "firing"])
    .orderBy("startedAt")
    .orderBy("id")
    .execute();
  return rows.map(fromRow);
}

export async function firingAlerts(db: Reader, project: string): Promise<Alert[]> {
  return (await activeAlerts(db, project))
    .filter(({ state }) => state === "firing")
    .map((alert) => toAlert(project, alert));
}

/** One page of the alerts that were active at some time in the range, newest first. */
export async function listAlerts(
  db: Reader,
  filter: Filter,
): Promise<{ alerts: Alert[]; next: string | null }> {
  const { project, from, to, limit } = filter;
  const after = positionOf(filter.cursor);
  const rows = await db
    .selectFrom("alerts")
    .selectAll()
    .where((eb) =>
      all(
        eb.and({ project, tool: filter.tool }),
        from !== undefined && eb("resolvedAt", "is", null).or("resolvedAt", ">=", from),
        to !== undefined && eb("startedAt", "<", to),
        after && sql<boolean>`(started_at, id) < (${after.at}, ${after.id})`,
      ),
    )
    .orderBy("startedAt", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    alerts: rows.slice(0, limit).map((row) => toAlert(project, fromRow(row))),
    next: last ? cursorAt({ at: last.startedAt, seq: 0, id: last.id }) : null,
  };
}

export async function saveAlerts(
  tx: Transaction,
  project: string,
  alerts: StoredAlert[],
  dropped: string[],
): Promise<void> {
  const rows = alerts.map((alert) => ({
    ...alert,
    tool: alert.details.tool,
    details: JSON.stringify(alert.details),
  }));
  await upsertRows(tx, "alerts", project, rows, { key: ["id"] });
  await deleteRows(
    tx,
    "alerts",
    project,
    dropped.map((id) => ({ id })),
  );
}
