import sql, { join } from "sql-template-tag";
import type { Alert, Delivery } from "../../api/alerts";
import { hashOf } from "../../core/ids";
import { formatTime } from "../../core/time";
import type { Database, Reader, Transaction } from "../db/database";
import { isNotHeld } from "./holds";

export interface DeliveryRow extends Pick<
  Delivery,
  "id" | "alert" | "destination" | "event" | "state" | "attempts" | "error"
> {
  project: string;
  createdAt: number;
  nextAt: number;
  /** The `Alert` as JSON. */
  notice: string;
}

const LISTED = 100;
const DUE_OF_A_DESTINATION = 20;

/** Queues a notice of the alert's state for each destination. */
export async function enqueue(
  tx: Transaction,
  alert: Alert,
  destinations: string[],
  now: number,
): Promise<void> {
  if (destinations.length === 0) return;
  const { project, id, state } = alert;
  const rows = destinations.map(
    (destination) =>
      sql`(${project}, ${`msg_${hashOf(project, id, destination, state)}`}, ${id}, ${destination}, ${state}, 'waiting', 0, ${now}, ${now}, ${JSON.stringify(alert)})`,
  );
  await tx.execute(sql`
    INSERT INTO alert_deliveries (project, id, alert, destination, event, state, attempts, created_at, next_at, notice)
    VALUES ${join(rows)} ON CONFLICT (project, id) DO NOTHING`);
}

/** The destinations that a notice of the alert's firing was queued for. */
export async function toldOf(db: Reader, { project, id }: Alert): Promise<string[]> {
  const rows = await db.query<{ destination: string }>(
    sql`SELECT destination FROM alert_deliveries WHERE project = ${project} AND alert = ${id} AND event = 'firing'`,
  );
  return rows.map(({ destination }) => destination);
}

/** The oldest few of each destination. A resolution waits for its firing, or PagerDuty would keep the incident open. */
export function dueDeliveries(db: Reader, now: number): Promise<DeliveryRow[]> {
  return db.query(sql`
    SELECT * FROM (
      SELECT d.*, row_number() OVER (PARTITION BY d.destination ORDER BY d.next_at, d.id) AS place
      FROM alert_deliveries d
      WHERE d.state = 'waiting' AND d.next_at <= ${now} AND ${isNotHeld(sql`d.destination`, now)}
        AND (d.event = 'firing' OR NOT EXISTS (
        SELECT 1 FROM alert_deliveries f
        WHERE f.project = d.project AND f.alert = d.alert AND f.destination = d.destination
          AND f.event = 'firing' AND f.state = 'waiting'))
    ) due WHERE place <= ${DUE_OF_A_DESTINATION} ORDER BY place`);
}

/** Counts an attempt and keeps other servers off until `until`. False if one of them was first, or the destination is held. */
export async function claimDelivery(
  db: Database,
  { project, id, attempts, destination }: DeliveryRow,
  until: number,
  now: number,
): Promise<boolean> {
  const claimed = await db.write((tx) =>
    tx.execute(sql`
      UPDATE alert_deliveries SET attempts = attempts + 1, next_at = ${until}
      WHERE project = ${project} AND id = ${id} AND attempts = ${attempts} AND state = 'waiting'
        AND ${isNotHeld(sql`${destination}`, now)}`),
  );
  return claimed > 0;
}

export async function recordAttempt(
  db: Database,
  { project, id }: DeliveryRow,
  { state, nextAt, error }: Pick<DeliveryRow, "state" | "nextAt" | "error">,
): Promise<void> {
  await db.write((tx) =>
    tx.execute(sql`
      UPDATE alert_deliveries SET state = ${state}, next_at = ${nextAt}, error = ${error}
      WHERE project = ${project} AND id = ${id} AND state = 'waiting'`),
  );
}

/** All that are waiting, and the latest that failed and that were delivered, newest first. */
export async function listDeliveries(db: Reader, project: string): Promise<Delivery[]> {
  const inState = (state: Delivery["state"]) => sql`
    SELECT id, alert, destination, event, state, attempts, created_at, next_at, error FROM alert_deliveries
    WHERE project = ${project} AND state = ${state}`;
  const latest = sql`ORDER BY created_at DESC, id LIMIT ${LISTED}`;
  const rows = await db.query<Omit<DeliveryRow, "project" | "notice"> & { heldUntil: number | null }>(sql`
    SELECT d.*, h.ends_at AS held_until FROM (
      ${inState("waiting")}
      UNION ALL SELECT * FROM (${inState("failed")} ${latest}) failed
      UNION ALL SELECT * FROM (${inState("delivered")} ${latest}) delivered
    ) d LEFT JOIN destination_holds h ON h.destination = d.destination
    ORDER BY d.created_at DESC, d.id`);
  return rows.map(({ createdAt, nextAt, heldUntil, ...delivery }) => ({
    ...delivery,
    createdAt: formatTime(createdAt),
    nextAttemptAt: delivery.state === "waiting" ? formatTime(Math.max(nextAt, heldUntil ?? 0)) : null,
  }));
}
