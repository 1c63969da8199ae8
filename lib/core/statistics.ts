/** So many `hits` in so many `trials`. */
export interface Proportion {
  hits: number;
  trials: number;
}

export interface Interval {
  low: number;
  high: number;
}

const Z_95 = 1.96;

export const rateOf = ({ hits, trials }: Proportion): number => (trials > 0 ? hits / trials : 0);

/** Wilson's score interval, which stays sensible for few trials and for rates near 0 or 1. */
export function rateInterval({ hits, trials }: Proportion, z = Z_95): Interval {
  if (trials === 0) return { low: 0, high: 1 };
  const centre = (hits + (z * z) / 2) / (trials + z * z);
  const reach = (z / (trials + z * z)) * Math.sqrt((hits * (trials - hits)) / trials + (z * z) / 4);
  return { low: Math.max(centre - reach, 0), high: Math.min(centre + reach, 1) };
}

/** Newcombe's interval for the rate `after` minus the rate `before`. */
export function changeInterval(before: Proportion, after: Proportion, z = Z_95): Interval {
  const [was, is] = [rateOf(before), rateOf(after)];
  const [wasIn, isIn] = [rateInterval(before, z), rateInterval(after, z)];
  return {
    low: is - was - Math.hypot(is - isIn.low, wasIn.high - was),
    high: is - was + Math.hypot(isIn.high - is, was - wasIn.low),
  };
}

/**
 * A rate for ranking: the low end of the interval, after adding a few healthy trials,
 * so that one failure in one call does not outrank a tool that fails every day.
 */
export function rankingRate({ hits, trials }: Proportion): number {
  return hits === 0 ? 0 : rateInterval({ hits, trials: trials + 10 }).low;
}

export interface Rise {
  /** The first bucket with the higher rate. */
  index: number;
  before: Proportion;
  after: Proportion;
}

/** Stricter than 95%, because every split is tested and failures within a conversation are correlated. */
const Z_RISE = 3.5;
const LEAST_RISE = 0.03;

/** The point from which a rate is clearly higher to the end of a series, if there is one. */
export function findRise(series: readonly Proportion[]): Rise | undefined {
  let best: (Rise & { fit: number }) | undefined;
  for (let index = 1; index < series.length; index++) {
    const [before, after] = [pooled(series.slice(0, index)), pooled(series.slice(index))];
    const fit = logLikelihood(before) + logLikelihood(after);
    if (before.trials > 0 && after.trials > 0 && fit >= (best?.fit ?? -Infinity))
      best = { index, before, after, fit };
  }
  if (!best || changeInterval(best.before, best.after, Z_RISE).low < LEAST_RISE) return undefined;
  const { index, before, after } = best;
  // An outage that is over lifts the later average too, but is not a lasting rise.
  const tail = series.slice(index).filter(({ trials }) => trials > 0);
  const latest = pooled(tail.slice(Math.floor(tail.length / 2)));
  return rateOf(latest) > (rateOf(before) + rateOf(after)) / 2 ? { index, before, after } : undefined;
}

function pooled(series: readonly Proportion[]): Proportion {
  return series.reduce((sum, { hits, trials }) => ({ hits: sum.hits + hits, trials: sum.trials + trials }), {
    hits: 0,
    trials: 0,
  });
}

function logLikelihood({ hits, trials }: Proportion): number {
  const term = (count: number): number => (count > 0 ? count * Math.log(count / trials) : 0);
  return term(hits) + term(trials - hits);
}
