import fc from "fast-check";
import { expect, test } from "vitest";
import { chanceOfAtLeast, spikeLevel } from "./spike";

test("the tail is the binomial's when the past is long", () => {
  expect(chanceOfAtLeast({ hits: 8, trials: 10 }, { hits: 5e7, trials: 1e8 })).toBeCloseTo(56 / 1024, 6);
  expect(chanceOfAtLeast({ hits: 0, trials: 20_000 }, { hits: 300, trials: 1_000 })).toBeCloseTo(1, 6);
});

test("a short past is weaker evidence than a long one", () => {
  const current = { hits: 10, trials: 30 };
  expect(spikeLevel(current, { hits: 1, trials: 50 })).toBe("lingering");
  expect(spikeLevel(current, { hits: 100, trials: 5_000 })).toBe("breach");
});

test("no amount of traffic at the usual share is a breach", () => {
  const past = fc.record({ hits: fc.integer({ min: 3, max: 200 }), calm: fc.integer({ min: 1, max: 200 }) });
  fc.assert(
    fc.property(past, fc.integer({ min: 1, max: 50 }), ({ hits, calm }, times) => {
      const trials = hits + calm;
      return spikeLevel({ hits: hits * times, trials: trials * times }, { hits, trials }) !== "breach";
    }),
    { seed: 1 },
  );
});
