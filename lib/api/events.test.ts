import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTime, parseTime } from "../core/time";
import { eventSchema } from "./events";

test("a time that is spelled as it is stored is judged like any other", () => {
  const digits = (...choices) => fc.constantFrom(...choices.map((each) => String(each).padStart(2, "0")));
  const parts = fc.tuple(
    fc.constantFrom("0099", "1969", "1970", "2000", "2024", "2026", "2100", "9999"),
    digits(0, 1, 2, 4, 12, 13),
    digits(0, 1, 28, 29, 30, 31, 32),
    digits(0, 23, 24),
    digits(0, 59, 60),
  );
  const property = fc.property(parts, ([year, month, day, hour, second]) => {
    const at = `${year}-${month}-${day}T${hour}:59:${second}.123Z`;
    const { data } = eventSchema.safeParse({ id: "1", tool: "t", conversation: "c", isError: false, at });
    const time = parseTime(at);
    expect(data?.at).toBe(time === undefined ? undefined : formatTime(time));
  });
  fc.assert(property, { seed: 1, numRuns: 2_000 });
});
