import { expect, test } from "vitest";
import { closestAttempt, describeRepeat } from "./attempts";

test("a parallel call is compared with the earlier one that it resembles", () => {
  const earlier = [
    { input: { file: "a", line: 1 } },
    { input: { file: "b", line: 1, all: true } },
    { input: { file: "b", line: 1 } },
    {},
  ];
  expect(closestAttempt({ input: { line: 1, file: "b" } }, earlier)).toBe(earlier[2]);
  expect(closestAttempt({ input: { file: "a", line: 2 } }, earlier)).toBe(earlier[0]);
  expect(closestAttempt({ input: {} }, [])).toBeUndefined();
});

test("inputs are called the same only if all of them was recorded", () => {
  const input = { password: "[redacted]" };
  expect(describeRepeat({ input }, { input })).toBe("The same input again.");
  expect(describeRepeat({ input }, { input, altered: ["/password"] })).toContain("may have changed");
  expect(describeRepeat({ input }, { input: {} })).toBeUndefined();
  expect(describeRepeat({}, {})).toBeUndefined();
});
