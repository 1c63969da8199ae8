import fc from "fast-check";
import { test } from "vitest";
import { matchesTool } from "./tool-pattern";

test("agrees with a regular expression", () => {
  const textOf = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(
      textOf("a", "b", "*"),
      textOf("a", "b"),
      (pattern, tool) =>
        matchesTool(pattern, tool) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(tool),
    ),
    { seed: 1, numRuns: 2_000 },
  );
});
