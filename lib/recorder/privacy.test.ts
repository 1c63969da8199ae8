import { expect, test } from "vitest";
import { defaultRedactor } from "../core/redact";
import { applyPrivacy } from "./privacy";

const input = {
  email: "zoe.kim@example.com",
  born: "1984-03-07",
  notes: { Lisbon: true },
  log: "/srv/zoe/a.js",
};
const withoutInputs = (fields) =>
  applyPrivacy(
    { id: "1", tool: "t", conversation: "c", at: "", isError: true, input, ...fields },
    "never",
    defaultRedactor,
  );

test("with inputs never recorded, no part of one is kept in any form", () => {
  const message = "No such user ZOE KIM, born 7 March 1984, in Lisbon\n    at /srv/zoe/a.js:1:2";
  const detail = `Error: ${message}\n    at Object.Lisbon (/app/users.js:12:3)\n    at async /app/main.js:4:1`;
  expect(withoutInputs({ message, detail, errorCode: "unknown_zoe", requestId: "req-kim" })).toEqual({
    id: "1",
    tool: "t",
    conversation: "c",
    at: "",
    isError: true,
    class: "not_found",
    detail: "    at /app/users.js:12:3\n    at /app/main.js:4:1",
  });
});

test.each(["ECONNREFUSED", "seat_taken"])("the code %s and a status are kept", (errorCode) => {
  expect(withoutInputs({ errorCode, httpStatus: 409 })).toMatchObject({ errorCode, httpStatus: 409 });
});
