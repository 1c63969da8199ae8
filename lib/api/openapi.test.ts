import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { openApiDocument } from "./openapi";

const document = JSON.parse(
  JSON.stringify(openApiDocument({ url: "http://127.0.0.1:4319", version: "1.0.0" })),
);

test("the document is valid OpenAPI", async () => {
  expect(await new Validator().validate(document)).toEqual({ valid: true });
});

test("a list's filters and an event's fields come from the validating schemas", () => {
  const { parameters } = document.paths["/api/v1/calls"].get;
  expect(parameters.find(({ name }) => name === "class").schema.enum).toContain("rate_limited");
  expect(parameters.find(({ name }) => name === "limit").schema).toMatchObject({ maximum: 1000 });
  expect(JSON.stringify(document.components.schemas)).toContain("toolUseId");
});
