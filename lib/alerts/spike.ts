import { rateOf, type Proportion } from "../core/statistics";
import type { Level } from "./states";

/** A spike needs this many retrying conversations. Fewer are only loops. */
export const MIN_RETRYING = 5;
/** With fewer, a spike is over. */
export const MIN_LINGERING = 3;
/** A tool with fewer conversations in its baseline counts as new. */
const MIN_BASELINE = 50;
const NEW_TOOL_SHARE = 0.5;
/** The p-value for a spike. It is tiny because fifty tools have 432,000 windows a month, each tested many times. */
const P_VALUE = 3e-7;
/** A steep rise gets a looser p-value, since it matters most and is the most likely to be real. */
const STEEP = { oddsRatio: 10, pValue: 3e-6 };
/** On a busy tool even a slight rise is significant, so the rise must also be large. */
const MIN_ODDS_RATIO = 3;
const LINGERING_ODDS_RATIO = 2;

export const hasBaseline = (baseline: Proportion): boolean => baseline.trials >= MIN_BASELINE;

/**
 * Whether more of a tool's conversations retry than its baseline explains. Conversations are the trials,
 * since the retries within one are not independent.
 */
export function spikeLevel(current: Proportion, baseline: Proportion): Level {
  if (current.hits < MIN_LINGERING) return "clear";
  const ratio = oddsOf(current) / oddsOf(baseline);
  const isEnough = current.hits >= MIN_RETRYING && ratio >= MIN_ODDS_RATIO;
  if (hasBaseline(baseline)) {
    if (ratio < LINGERING_ODDS_RATIO) return "clear";
    const allowed = ratio >= STEEP.oddsRatio ? STEEP.pValue : P_VALUE;
    return isEnough && chanceOfAtLeast(current, baseline) < allowed ? "breach" : "lingering";
  }
  // Even a short baseline can show that the tool has always retried this much.
  const isUnusual = baseline.hits < MIN_LINGERING || isEnough;
  if (current.hits >= MIN_RETRYING && rateOf(current) >= NEW_TOOL_SHARE && isUnusual) return "breach";
  return rateOf(current) >= NEW_TOOL_SHARE / 2 ? "lingering" : "clear";
}

const oddsOf = ({ hits, trials }: Proportion): number => (hits + 0.5) / (trials - hits + 0.5);

/** The upper tail of the beta-binomial distribution, which allows for the uncertainty of a short baseline. */
export function chanceOfAtLeast({ hits, trials }: Proportion, baseline: Proportion): number {
  const [a, b] = [baseline.hits + 0.5, baseline.trials - baseline.hits + 0.5];
  let logMass = 0;
  for (let i = 0; i < trials; i++) logMass += Math.log((b + i) / (a + b + i));
  let tail = 0;
  for (let k = 0; k <= trials; k++) {
    if (k >= hits) tail += Math.exp(logMass);
    logMass += Math.log(((trials - k) * (a + k)) / ((k + 1) * (b + trials - k - 1)));
  }
  return tail;
}
