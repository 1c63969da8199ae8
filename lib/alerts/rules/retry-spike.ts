import QuickLRU from "quick-lru";
import { SPIKE_WINDOW_MINUTES } from "../../api/alerts";
import { PAGES } from "../../api/pages";
import { DAY, HOUR, MINUTE } from "../../core/durations";
import { formatCount, formatPercent } from "../../core/figures";
import { rateOf, type Proportion } from "../../core/statistics";
import { commonestError, retriedTools, retryingConversations } from "../../store/alerts/signals";
import type { Reader } from "../../store/db/database";
import { hasBaseline, MIN_LINGERING, MIN_RETRYING, spikeLevel } from "../spike";
import { matchesTool } from "../tool-pattern";
import { lastWindow, pageFor, windowOf, type RuleContext, type Observation } from "./observation";

export const SPIKE_WINDOW = SPIKE_WINDOW_MINUTES * MINUTE;
/** The baseline is sampled between each pair of these ages, so that a busy tool's is not just its last minutes. */
export const PAST_AGES = [SPIKE_WINDOW, HOUR, 6 * HOUR, DAY, 3 * DAY, 7 * DAY];
export const CALLS_OF_AN_AGE = 4_000;
export const PAST_KEPT_FOR = 15 * MINUTE;
const CURRENT_CALLS = 20_000;
/**
 * A firing alert keeps the baseline from before it began, or the spike would become its own baseline. After
 * this long it is the new normal.
 */
const BASELINE_FROZEN_FOR = DAY;

export async function observeRetrySpike(context: RuleContext): Promise<Observation[]> {
  const { db, rule, now, active } = context;
  const span = windowOf(context);
  const observations: Observation[] = [];
  for (const tool of await retriedTools(db, rule.project, span, MIN_LINGERING)) {
    if (!matchesTool(rule.toolPattern, tool)) continue;
    const sample = { most: CURRENT_CALLS, end: "newest", width: span.to - span.from } as const;
    const current = await retryingConversations(db, rule.project, tool, span, sample);
    const alert = active.get(tool);
    if (!alert && current.hits < MIN_RETRYING) continue;
    const frozen =
      alert?.state === "firing" && now - alert.startedAt < BASELINE_FROZEN_FOR
        ? alert.details.past
        : undefined;
    const past = frozen ?? (await baselineOf(context, tool, current));
    const level = spikeLevel(current, past);
    if (!alert && level !== "breach") continue;
    const usually = hasBaseline(past)
      ? `usually ${formatPercent(rateOf(past))}`
      : "it has too little past to compare with";
    observations.push({
      subject: tool,
      level,
      past,
      tool,
      summary: `${formatCount(current.hits)} of ${formatCount(current.trials)} conversations (${formatPercent(rateOf(current))}) retried ${tool} ${lastWindow(context)}; ${usually}.`,
      share: rateOf(current),
      usualShare: hasBaseline(past) ? rateOf(past) : null,
      commonestError: await commonestError(db, rule.project, tool, span),
      page: pageFor(context, PAGES.tool(tool)),
    });
  }
  return observations;
}

const pasts = new WeakMap<Reader, QuickLRU<string, { at: number; past: Proportion }>>();

/** A cached baseline is enough to say that all is well, but an alert is raised only on a fresh one. */
async function baselineOf(
  { db, rule: { project }, now }: RuleContext,
  tool: string,
  current: Proportion,
): Promise<Proportion> {
  const kept = pasts.get(db) ?? new QuickLRU({ maxSize: 2_000 });
  pasts.set(db, kept);
  const key = JSON.stringify([project, tool]);
  const known = kept.get(key);
  if (
    known &&
    now - known.at < PAST_KEPT_FOR &&
    hasBaseline(known.past) &&
    spikeLevel(current, known.past) !== "breach"
  )
    return known.past;

  const past = { hits: 0, trials: 0 };
  for (const [index, age] of PAST_AGES.slice(1).entries()) {
    const span = { from: now - age, to: now - PAST_AGES[index]! };
    const sample = { most: CALLS_OF_AN_AGE, end: "oldest", width: SPIKE_WINDOW } as const;
    const { hits, trials } = await retryingConversations(db, project, tool, span, sample);
    past.hits += hits;
    past.trials += trials;
  }
  kept.set(key, { at: now, past });
  return past;
}
