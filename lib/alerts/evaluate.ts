import { setImmediate } from "node:timers/promises";
import type { AlertRule, Resolution, RuleKind, Silence } from "../api/alerts";
import { hashOf } from "../core/ids";
import { cut } from "../core/text";
import { activeAlerts, saveAlerts, toAlert, type StoredAlert } from "../store/alerts/alerts";
import { enqueue, toldOf } from "../store/alerts/outbox";
import { claimRound, lastRound, watchedProjects } from "../store/alerts/rounds";
import { listRules } from "../store/alerts/rules";
import { listSilences } from "../store/alerts/silences";
import type { Alerting } from "./alerting";
import { destinationsOf } from "./destinations";
import { observeLongLoops, observeNewFindings, observeNoData } from "./rules/events";
import type { Observation, Observer } from "./rules/observation";
import { observeFailureRate, observeSilentRetries } from "./rules/rates";
import { observeRetrySpike, SPIKE_WINDOW } from "./rules/retry-spike";
import { EVALUATE_EVERY, nextState, resolved } from "./states";
import { matchesTool } from "./tool-pattern";

const OBSERVERS: Record<RuleKind, Observer> = {
  retry_spike: observeRetrySpike,
  failure_rate: observeFailureRate,
  silent_retries: observeSilentRetries,
  long_loop: observeLongLoops,
  new_finding: observeNewFindings,
  no_data: observeNoData,
};

/** Evaluates each project that is due. One that fails does not hold up the others. Any number of servers may run it. */
export async function evaluateAlerts(alerting: Alerting): Promise<void> {
  const failures: unknown[] = [];
  for (const project of await watchedProjects(alerting.db, alerting.now() - 2 * SPIKE_WINDOW)) {
    await evaluateProject(alerting, project).catch((error: unknown) => failures.push(error));
    await setImmediate();
  }
  if (failures.length > 0) throw failures[0];
}

async function evaluateProject(alerting: Alerting, project: string): Promise<void> {
  const { db } = alerting;
  const now = alerting.now();
  // Read first, as an optimistic lock: if another server evaluates meanwhile, the claim below fails.
  const previous = await lastRound(db, project);
  if (Math.abs(now - previous.evaluatedAt) < EVALUATE_EVERY) return;
  const allRules = await listRules(db, project);
  const rules = allRules.filter(({ enabled }) => enabled);
  const active = await activeAlerts(db, project);
  const silences = await listSilences(db, project, now);
  const destinations = (await destinationsOf(alerting, project)).map(({ id }) => id);

  const errors: Record<string, string> = {};
  const alerts = active.flatMap((alert): StoredAlert | [] => {
    const ended = rules.some(({ id }) => id === alert.rule) ? undefined : resolved(alert, now);
    const resolution: Resolution = allRules.some(({ id }) => id === alert.rule)
      ? "rule_disabled"
      : "rule_deleted";
    return ended ? { ...alert, ...ended, details: { ...alert.details, resolution } } : [];
  });
  for (const rule of rules) {
    const own = new Map(
      active.filter((alert) => alert.rule === rule.id).map((alert) => [alert.subject, alert]),
    );
    try {
      const observations = await OBSERVERS[rule.kind]({ db, rule, now, active: own });
      alerts.push(...advance(rule, own, observations, silences, now));
    } catch (error) {
      errors[rule.id] = cut(String(error).trim().split("\n").at(-1) ?? "", 300);
      alerts.push(...own.values());
    }
  }

  const needsNotification = ({ state, notifiedAt, details }: StoredAlert) =>
    state === "firing" && notifiedAt === null && !details.silenced;
  const dropped = active.map(({ id }) => id).filter((id) => !alerts.some((alert) => alert.id === id));
  await db.write(async (tx) => {
    if (!(await claimRound(tx, project, previous, { evaluatedAt: now, errors }))) return;
    await saveAlerts(
      tx,
      project,
      alerts.map((alert) => (needsNotification(alert) ? { ...alert, notifiedAt: now } : alert)),
      dropped,
    );
    for (const stored of alerts) {
      const alert = toAlert(project, stored);
      const chosen = rules.find(({ id }) => id === alert.rule)?.destinations ?? destinations;
      const isChosen = (id: string) => chosen.includes(id);
      if (needsNotification(stored)) await enqueue(tx, alert, destinations.filter(isChosen), now);
      if (alert.state === "resolved") await enqueue(tx, alert, await toldOf(tx, alert), now);
    }
  });
}

/** A rule's alerts after what it has just observed. */
function advance(
  rule: AlertRule,
  active: ReadonlyMap<string, StoredAlert>,
  observations: Observation[],
  silences: Silence[],
  now: number,
): StoredAlert[] {
  const observed = new Map(observations.map((observation) => [observation.subject, observation]));
  const current = hashOf(
    JSON.stringify([rule.toolPattern, rule.windowMinutes, rule.threshold, rule.minCalls]),
  );
  return [...new Set([...active.keys(), ...observed.keys()])].flatMap((subject) => {
    const alert = active.get(subject);
    const { level = "clear", subject: _subject, ...seen } = observed.get(subject) ?? {};
    const state = nextState(alert, level, now);
    // The figures are those of the last breach, so that the history says what was wrong.
    const sighting = level === "breach" && "summary" in seen ? seen : alert?.details;
    if (!state || !sighting) return [];
    const silenced = silences.some(
      (silence) =>
        (silence.rule ?? rule.id) === rule.id && matchesTool(silence.toolPattern, sighting.tool ?? ""),
    );
    const condition = level === "clear" ? (alert?.details.condition ?? current) : current;
    const ending: Resolution = condition === current ? "recovered" : "rule_changed";
    const resolution = state.state === "resolved" ? ending : undefined;
    return {
      id: hashOf(rule.project, rule.id, subject, state.startedAt),
      rule: rule.id,
      subject,
      notifiedAt: alert?.notifiedAt ?? null,
      ...state,
      details: { ...sighting, ruleName: rule.name, kind: rule.kind, silenced, condition, resolution },
    };
  });
}
