import { ENVIRONMENT_DESTINATION, type Alert } from "../../api/alerts";
import { backoffMs } from "../../core/backoff";
import { groupBy } from "../../core/collections";
import { DAY, HOUR, MINUTE, SECOND } from "../../core/durations";
import { formatTime } from "../../core/time";
import { claimDelivery, dueDeliveries, recordAttempt, type DeliveryRow } from "../../store/alerts/outbox";
import type { Alerting } from "../alerting";
import { destinationsOf } from "../destinations";
import { send, SEND_TIMEOUT, type SendFailure } from "./send";

/** If a server dies while it sends, another tries again after this. */
const LEASE = 3 * SEND_TIMEOUT;
const FIRST_WAIT = 5 * SECOND;
const LONGEST_WAIT = 5 * MINUTE;
const GIVE_UP_AFTER = 3 * DAY;

/** Sends what is due, to all destinations at once. Tells whether any notice was delivered. Any server may run it. */
export async function deliverDue(alerting: Alerting): Promise<boolean> {
  const due = await dueDeliveries(alerting.db, alerting.now());
  const queues = [
    ...groupBy(due, ({ project, destination }) => JSON.stringify([project, destination])).values(),
  ];
  const delivered = await Promise.all(queues.map((queue) => deliverInTurn(alerting, queue)));
  return delivered.includes(true);
}

/** Stops at the first failure, so that a destination that hangs costs one timeout. */
async function deliverInTurn(alerting: Alerting, queue: DeliveryRow[]): Promise<boolean> {
  for (const [index, delivery] of queue.entries()) {
    if (!(await attempt(alerting, delivery))) return index > 0;
  }
  return true;
}

async function attempt(alerting: Alerting, delivery: DeliveryRow): Promise<boolean> {
  const { db } = alerting;
  const { id, project, event, createdAt } = delivery;
  const destination = (await destinationsOf(alerting, project)).find(
    (other) => other.id === delivery.destination,
  );
  if (!(await claimDelivery(db, delivery, alerting.now() + LEASE))) return false;
  const notice = { id, event, at: formatTime(createdAt), alert: JSON.parse(delivery.notice) as Alert };
  const failure = destination ? await send(alerting, destination, notice) : missing(delivery);

  const now = alerting.now();
  const wait = Math.max(
    backoffMs(delivery.attempts + 1, FIRST_WAIT, LONGEST_WAIT, Math.random()),
    Math.min(failure?.retryAfterMs ?? 0, HOUR),
  );
  const isOver = failure?.isFinal || now - createdAt >= GIVE_UP_AFTER;
  const state = !failure ? "delivered" : isOver ? "failed" : "waiting";
  await recordAttempt(db, delivery, { state, nextAt: now + wait, error: failure?.error ?? null });
  return !failure;
}

/** Another server on the same database may have the setting that this one lacks. */
function missing({ destination }: DeliveryRow): SendFailure {
  return destination === ENVIRONMENT_DESTINATION
    ? { error: "TOOLFAULT_ALERT_WEBHOOK is not set on this server." }
    : { error: "The destination was deleted.", isFinal: true };
}
