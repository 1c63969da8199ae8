import { expect, it } from "vitest";
import { outageOf, toDatabaseError } from "./errors";

const LOST = "rpc error: code = Unavailable desc = transport is closing";

it.each([
  { code: "XXUUU", message: LOST, outage: "it cannot be reached" },
  { code: "XXUUU", message: "unsupported comparison operator", outage: undefined },
  { code: "22P02", message: `invalid input syntax for type bigint: "${LOST}"`, outage: undefined },
])("tells CockroachDB's loss of a node from other errors: $code $message", ({ code, message, outage }) => {
  expect(outageOf(toDatabaseError(Object.assign(new Error(message), { code })))).toBe(outage);
});
