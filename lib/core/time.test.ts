import fc from "fast-check";
import { expect, test } from "vitest";
import { END_OF_TIME, formatTime, parseTime } from "./time";

test("any time reads back as it was written", () => {
  const property = fc.property(
    fc.integer({ min: 0, max: END_OF_TIME }),
    (time) => parseTime(formatTime(time)) === time,
  );
  fc.assert(property, { seed: 1 });
});

test("an offset is taken off, and digits past the millisecond are dropped", () => {
  expect(parseTime("2024-02-29 23:45:00.1239-05:30")).toBe(Date.UTC(2024, 2, 1, 5, 15, 0, 123));
});

test.each(["2026-02-29", "2026-04-31", "2026-13-01", "2026-00-10", "2026-01-00", "0099-01-01"])(
  "%s is no day",
  (day) => expect(parseTime(`${day}T00:00:00Z`)).toBeUndefined(),
);
