import { expect, it } from "vitest";
import { evidenceOf } from "../testing/evidence";
import { schemaViolations } from "./schema-violations";

const definition = {
  name: "search",
  input_schema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
};
const detect = (sketch) => schemaViolations.detect(evidenceOf(sketch), []);

it("is certain of one input that breaks the recorded schema", () => {
  expect(
    detect({ definition, failures: [{ input: { query: 7 }, message: "Something broke." }] }),
  ).toMatchObject([
    { cause: "wrong_type", path: "/query", version: "v1", evidence: { kind: "schema", strength: "certain" } },
  ]);
});

it("goes by a validator's message where no schema was recorded", () => {
  const message = "InputValidationError: The required parameter `query` is missing";
  expect(detect({ failures: [{ input: {}, message }] })).toMatchObject([
    { cause: "missing_required", path: "/query", patch: [], evidence: { kind: "message" } },
  ]);
});

it("does not blame the schema for an outage", () => {
  expect(detect({ definition, failures: [{ input: { query: 7 }, class: "unavailable" }] })).toEqual([]);
});
