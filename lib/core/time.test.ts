import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY } from "./durations";
import { END_OF_TIME, formatTime, parseTime } from "./time";

test("any time reads back as it was written", () => {
  const property = fc.property(
    fc.integer({ min: 0, max: END_OF_TIME }),
    (time) => parseTime(formatTime(time)) === time,
  );
  fc.assert(property, { seed: 1 });
});

test("any instant is spelled as Date spells it, whichever came before", () => {
  const instant = fc.double({ min: -8e15, max: 8e15, noNaN: true });
  const step = fc.integer({ min: -2 * DAY, max: 2 * DAY });
  const property = fc.property(instant, step, (first, step) => {
    for (const time of [first, first + step]) expect(formatTime(time)).toBe(new Date(time).toISOString());
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
  expect(() => formatTime(NaN)).toThrow(RangeError);
});

test("an offset is taken off, and digits past the millisecond are dropped", () => {
  expect(parseTime("2024-02-29 23:45:00.1239-05:30")).toBe(Date.UTC(2024, 2, 1, 5, 15, 0, 123));
});

test.each(["2026-02-29", "2026-04-31", "2026-13-01", "2026-00-10", "2026-01-00", "0099-01-01"])(
  "%s is no day",
  (day) => expect(parseTime(`${day}T00:00:00Z`)).toBeUndefined(),
);
