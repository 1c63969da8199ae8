import { changeInterval, rateOf, type Proportion } from "../core/statistics";

interface Rise {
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
