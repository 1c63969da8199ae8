import { expect, it } from "vitest";
import { evidenceOf } from "../testing/evidence";
import { inputPatterns } from "./input-patterns";

const overLimit = {
  class: "invalid_input",
  message: "At most 50 can be fetched.",
  input: { limit: 80 },
  retry: { input: { limit: 50 } },
};
const failures = Array(3).fill(overLimit);

it("finds a limit that no schema states, and gives a matcher for other failures", () => {
  const evidence = evidenceOf({ failures });
  const [finding, ...others] = inputPatterns.detect(evidence, []);
  expect([finding, others]).toMatchObject([{ path: "/limit", evidence: { kind: "retry" } }, []]);
  const matchesOf = (limit) =>
    inputPatterns.match({ ...evidence.failures[0], input: { limit } }, finding.matcher, []);
  expect(matchesOf(99)).toMatchObject([{ cause: finding.cause, pointer: "/limit" }]);
  expect(matchesOf(10)).toEqual([]);
});

it.each([
  ["two failures", { failures: failures.slice(1) }],
  ["one conversation", { failures: failures.map((failure) => ({ ...failure, conversation: "c" })) }],
  ["a value that also works", { failures, successes: Array(5).fill({ input: { limit: 80 } }) }],
])("reports nothing for %s", (_, sketch) => {
  expect(inputPatterns.detect(evidenceOf(sketch), [])).toEqual([]);
});
