import { randomBytes, randomUUID } from "node:crypto";
import {
  ENVIRONMENT_DESTINATION,
  type Alert,
  type Destination,
  type DestinationRequest,
} from "../api/alerts";
import { ApiError } from "../api/errors";
import { withQuery } from "../api/pages";
import { formatTime } from "../core/time";
import { storedDestinations, storeDestination, type StoredDestination } from "../store/alerts/destinations";
import type { Alerting } from "./alerting";
import { addressesOf, RefusedAddress } from "./delivery/guard";
import { send } from "./delivery/send";

const MAX_DESTINATIONS = 50;

export async function destinationsOf(
  { db, webhook }: Alerting,
  project: string,
): Promise<StoredDestination[]> {
  const stored = await storedDestinations(db, project);
  if (!webhook) return stored;
  const { url, secret = null } = webhook;
  return [
    { id: ENVIRONMENT_DESTINATION, name: "TOOLFAULT_ALERT_WEBHOOK", kind: "webhook", url, secret },
    ...stored,
  ];
}

const withoutSecrets = ({ id, name, kind, url }: StoredDestination): Destination => ({
  id,
  name,
  kind,
  host: new URL(url).host,
});

export async function listDestinations(alerting: Alerting, project: string): Promise<Destination[]> {
  return (await destinationsOf(alerting, project)).map(withoutSecrets);
}

/** The answer holds a secret only if it was made here. */
export async function createDestination(
  alerting: Alerting,
  request: DestinationRequest,
): Promise<Destination & { secret?: string }> {
  const { project, name, kind, url } = request;
  if ((await storedDestinations(alerting.db, project)).length >= MAX_DESTINATIONS)
    throw new ApiError(400, `A project may have ${MAX_DESTINATIONS} destinations at most.`);
  // A name that does not resolve yet may be saved. It is checked again before each notice.
  await addressesOf(new URL(url), alerting.resolve).catch((error: unknown) => {
    if (error instanceof RefusedAddress) throw new ApiError(400, `url: ${error.message}`);
  });
  const given = "secret" in request ? request.secret : undefined;
  const made = kind === "webhook" && !given ? `whsec_${randomBytes(32).toString("base64")}` : undefined;
  const destination = { id: randomUUID(), name, kind, url, secret: given ?? made ?? null };
  await storeDestination(alerting.db, project, destination);
  return { ...withoutSecrets(destination), secret: made };
}

/** Sends a notice at once, past the outbox. PagerDuty's is resolved again, so that no incident stays open. */
export async function testDestination(
  alerting: Alerting,
  project: string,
  id: string,
): Promise<{ ok: boolean; error?: string }> {
  const destination = (await destinationsOf(alerting, project)).find((other) => other.id === id);
  if (!destination) throw new ApiError(404, "This project has no destination with that id.");
  const at = formatTime(alerting.now());
  const alert: Alert = {
    id: randomUUID(),
    project,
    rule: "test",
    ruleName: "Test notice",
    kind: "retry_spike",
    state: "firing",
    startedAt: at,
    firedAt: at,
    resolvedAt: null,
    silenced: false,
    tool: null,
    summary: "This is a test of the destination. Nothing is wrong.",
    share: null,
    usualShare: null,
    commonestError: null,
    page: withQuery("/alerts", { project }),
  };
  const notice = { id: `msg_${alert.id}`, alert, at };
  let failure = await send(alerting, destination, { ...notice, event: "test" });
  if (!failure && destination.kind === "pagerduty")
    failure = await send(alerting, destination, { ...notice, event: "resolved" });
  return failure ? { ok: false, error: failure.error } : { ok: true };
}
