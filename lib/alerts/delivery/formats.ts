import { Webhook } from "standardwebhooks";
import { RULE_ENDINGS, type Alert, type DestinationKind } from "../../api/alerts";
import { SECOND } from "../../core/durations";
import { cut } from "../../core/text";

export interface Notice {
  /** The same on every attempt, so that a receiver can drop repeats. */
  id: string;
  event: "firing" | "resolved" | "test";
  at: string;
  alert: Alert;
}

interface Sending {
  secret: string | null;
  link: string;
  now: number;
}

export interface Message {
  body: string;
  headers?: Record<string, string>;
}

export const FORMATS: Record<DestinationKind, (notice: Notice, sending: Sending) => Message> = {
  webhook: standardWebhook,
  slack: slackMessage,
  pagerduty: pagerDutyEvent,
};

function standardWebhook({ id, event, at, alert }: Notice, { secret, link, now }: Sending): Message {
  const { page, ...data } = alert;
  const body = JSON.stringify({
    type: `alert.${event}`,
    timestamp: at,
    data: { ...data, summary: summaryOf(alert), link },
  });
  const headers: Record<string, string> = {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now / SECOND)),
  };
  if (secret) headers["webhook-signature"] = signerOf(secret).sign(id, new Date(now), body);
  return { body, headers };
}

/** The standard's secrets are base64. Any other text is the key as it stands. */
function signerOf(secret: string): Webhook {
  const isBase64 = /^(whsec_)?(?=.)([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(secret);
  return isBase64 ? new Webhook(secret) : new Webhook(new TextEncoder().encode(secret), { format: "raw" });
}

function titleOf({ event, alert }: Notice): string {
  const ending = event !== "resolved" ? "" : ruleEndingOf(alert) ? "No longer watched: " : "Resolved: ";
  return `${ending}${alert.ruleName}${alert.tool === null ? "" : `: ${alert.tool}`} (${alert.project})`;
}

const ruleEndingOf = ({ resolution }: Alert): string | undefined => RULE_ENDINGS[resolution ?? "recovered"];

/** An alert that ended because its rule was changed or removed must not read as a recovery. */
function summaryOf(alert: Alert): string {
  const ending = ruleEndingOf(alert);
  return ending
    ? `${ending} while it fired, so this may still be happening: ${alert.summary}`
    : alert.summary;
}

const escapeSlack = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Recorded text is escaped, and stands only where Slack reads no markup, so that it cannot ping a channel. */
function slackMessage(notice: Notice, { link }: Sending): Message {
  const { event, alert } = notice;
  const plain = (text: string) => ({ type: "plain_text", text: cut(escapeSlack(text), 3_000), emoji: false });
  const lines = [
    event === "resolved" && !ruleEndingOf(alert) ? `It was: ${alert.summary}` : summaryOf(alert),
    alert.commonestError && `Commonest error: ${alert.commonestError}`,
  ];
  const blocks = [
    { type: "header", text: { ...plain(""), text: cut(escapeSlack(titleOf(notice)), 150) } },
    ...lines.flatMap((line) => (line ? { type: "section", text: plain(line) } : [])),
    {
      type: "section",
      text: { type: "mrkdwn", verbatim: true, text: `<${escapeSlack(link)}|Open in toolfault>` },
    },
  ];
  return { body: JSON.stringify({ text: escapeSlack(titleOf(notice)), mrkdwn: false, blocks }) };
}

function pagerDutyEvent(notice: Notice, { secret, link }: Sending): Message {
  const { id, project, tool, kind, share, usualShare, commonestError } = notice.alert;
  const incident = { routing_key: secret, dedup_key: `toolfault-${id}` };
  const action = notice.event === "resolved" ? "resolve" : "trigger";
  if (action === "resolve" && !ruleEndingOf(notice.alert))
    return { body: JSON.stringify({ ...incident, event_action: action }) };
  const payload = {
    summary: cut(`${titleOf(notice)}. ${summaryOf(notice.alert)}`, 1_000),
    source: project,
    severity: notice.event === "test" ? "info" : "error",
    timestamp: notice.at,
    component: tool ?? undefined,
    class: kind,
    custom_details: { share, usualShare, commonestError },
  };
  return {
    body: JSON.stringify({
      ...incident,
      event_action: action,
      payload,
      links: [{ href: link, text: "Open in toolfault" }],
    }),
  };
}
