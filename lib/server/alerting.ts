import type { Alerting } from "../alerts/alerting";
import { deliverDue } from "../alerts/delivery/deliver";
import { systemResolver } from "../alerts/delivery/guard";
import { evaluateAlerts } from "../alerts/evaluate";
import { EVALUATE_EVERY } from "../alerts/states";
import { SECOND } from "../core/durations";
import type { App } from "./app";
import type { Job } from "./jobs";

export function alertingOf({ db, now, url, settings }: App): Alerting {
  return { db, now, url, webhook: settings.alertWebhook, resolve: systemResolver };
}

export function alertJobs(app: App): Job[] {
  const alerting = alertingOf(app);
  return [
    {
      name: "Evaluating alert rules",
      idleMs: EVALUATE_EVERY,
      step: () => evaluateAlerts(alerting).then(() => false),
    },
    { name: "Delivering notices", idleMs: SECOND, step: () => deliverDue(alerting) },
  ];
}
