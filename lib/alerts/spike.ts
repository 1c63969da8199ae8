import { rateOf, type Proportion } from "../core/statistics";
import type { Level } from "./states";

/** Fewer retrying conversations than this are loops, and no spike. */
export const LEAST_RETRYING = 5;
/** With fewer, a spike is over. */
export const LEAST_LINGERING = 3;
/** A tool with fewer conversations in its past is new. */
const LEAST_PAST = 50;
const NEW_TOOL_SHARE = 0.5;
/** Fifty tools have 432,000 windows a month, and each is looked at many times as it slides. */
const CHANCE = 3e-7;
/** Most of the allowance for false pages is spent on steep rises, which matter most and are likeliest to be real. */
const STEEP = { oddsRatio: 10, chance: 3e-6 };
/** On a busy tool even a slight rise is beyond chance, and is not worth waking for. */
const LEAST_ODDS_RATIO = 3;
const LINGERING_ODDS_RATIO = 2;

export const hasPast = (past: Proportion): boolean => past.trials >= LEAST_PAST;

/**
 * Whether more of a tool's conversations retry than its past explains. Conversations are the trials,
 * since the retries within one are not independent.
 */
export function spikeLevel(current: Proportion, past: Proportion): Level {
  if (current.hits < LEAST_LINGERING) return "clear";
  const ratio = oddsOf(current) / oddsOf(past);
  const isEnough = current.hits >= LEAST_RETRYING && ratio >= LEAST_ODDS_RATIO;
  if (hasPast(past)) {
    if (ratio < LINGERING_ODDS_RATIO) return "clear";
    const allowed = ratio >= STEEP.oddsRatio ? STEEP.chance : CHANCE;
    return isEnough && chanceOfAtLeast(current, past) < allowed ? "breach" : "lingering";
  }
  // What little past there is can still show that the tool has always been like this.
  const isUnusual = past.hits < LEAST_LINGERING || isEnough;
  if (current.hits >= LEAST_RETRYING && rateOf(current) >= NEW_TOOL_SHARE && isUnusual) return "breach";
  return rateOf(current) >= NEW_TOOL_SHARE / 2 ? "lingering" : "clear";
}

const oddsOf = ({ hits, trials }: Proportion): number => (hits + 0.5) / (trials - hits + 0.5);

/** The upper tail of the beta-binomial distribution, which allows for how little a short past says. */
export function chanceOfAtLeast({ hits, trials }: Proportion, past: Proportion): number {
  const [a, b] = [past.hits + 0.5, past.trials - past.hits + 0.5];
  let logMass = 0;
  for (let i = 0; i < trials; i++) logMass += Math.log((b + i) / (a + b + i));
  let tail = 0;
  for (let k = 0; k <= trials; k++) {
    if (k >= hits) tail += Math.exp(logMass);
    logMass += Math.log(((trials - k) * (a + k)) / ((k + 1) * (b + trials - k - 1)));
  }
  return tail;
}
