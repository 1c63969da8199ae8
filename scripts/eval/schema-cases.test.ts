import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { onEachEngine } from "../../lib/store/testing/engines";
import { readLabels } from "./corpus";
import { missOf, type SchemaCase } from "./schema-cases";

const text = { type: "string" };
const integer = { type: "integer" };
const object = (properties: object, ...required: string[]) => ({ type: "object", properties, required });
const closed = (properties: object, ...required: string[]) => ({
  ...object(properties, ...required),
  additionalProperties: false,
});
const list = (items: object) => ({ type: "array", items });
const uuid = (n: number) => `${String(n + 1).repeat(8)}-7a1c-4b2e-9d3f-0c5e6a7b8d9${n}`;

interface Story {
  schema?: object;
  /** The nth input that fails, and the nth that works. */
  bad(n: number): unknown;
  good(n: number): unknown;
  error: string | ((n: number) => string);
  /** The cause and the path, or nothing. */
  finds?: string;
  suggests?: string | number;
}

/** Three conversations fail, two of them recover, and a fourth just works. */
function caseOf(id: string, { schema, bad, good, error, finds, suggests }: Story): SchemaCase {
  const call = (n: number, turn: number, fails: boolean) => ({
    conversation: `c${n}`,
    turn,
    tool: "act",
    input: fails ? bad(n) : good(n),
    error: !fails ? null : typeof error === "string" ? error : error(n),
  });
  const [cause = null, path = ""] = finds?.split(" ") ?? [];
  return {
    id,
    tools: schema ? [{ name: "act", input_schema: schema }] : [],
    calls: [
      call(0, 1, true),
      call(0, 2, false),
      call(1, 1, true),
      call(1, 2, false),
      call(2, 1, true),
      call(3, 1, false),
    ],
    expect: { cause, tool: "act", path, suggests },
  };
}

const STORIES: Record<string, Story> = {
  "an untyped list inside an array, as text": {
    schema: object({ rows: list(object({ name: text, cells: {} })) }),
    bad: (n) => ({ rows: [{ name: `r${n}`, cells: `[${n}, 2]` }] }),
    good: (n) => ({ rows: [{ name: `r${n}`, cells: [n, 2] }] }),
    error: "AttributeError: 'str' object has no attribute 'append'",
    finds: "stringified_json /rows/*/cells",
  },
  "JSON text whose error sounds like a missing thing": {
    schema: object({ filter: { description: "Conditions." } }),
    bad: (n) => ({ filter: `{"age":${n}}` }),
    good: (n) => ({ filter: { age: n } }),
    error: "No column named 0",
    finds: "stringified_json /filter",
  },
  "JSON text for a nullable reference": {
    schema: {
      ...object({ at: { anyOf: [{ $ref: "#/definitions/Spot" }, { type: "null" }] } }),
      definitions: { Spot: object({ x: integer }, "x") },
    },
    bad: (n) => ({ at: `{"x":${n}}` }),
    good: (n) => ({ at: { x: n } }),
    error: "Input should be a valid dictionary",
    finds: "stringified_json /at",
  },
  "a number as text, in a field named like an outage": {
    schema: object({ timeout: integer }),
    bad: (n) => ({ timeout: `${n}0` }),
    good: (n) => ({ timeout: n * 10 }),
    error: "timeout: a number is needed",
    finds: "wrong_type /timeout",
  },
  "a flag as text, in a field named like a denial": {
    schema: object({ forbidden: { type: "boolean" } }),
    bad: () => ({ forbidden: "true" }),
    good: () => ({ forbidden: true }),
    error: "forbidden takes true or false",
    finds: "wrong_type /forbidden",
  },
  "a wrong choice that reads like a refusal": {
    schema: object({ status: { enum: ["open", "void"] } }),
    bad: () => ({ status: "unauthorized" }),
    good: () => ({ status: "void" }),
    error: "unauthorized is no status",
    finds: "enum_mismatch /status",
    suggests: "void",
  },
  "a wrong choice within a union": {
    schema: object({
      step: {
        oneOf: [
          closed({ op: { const: "move" }, to: { enum: ["N", "S"] } }, "op", "to"),
          closed({ op: { const: "wait" } }, "op"),
        ],
      },
    }),
    bad: () => ({ step: { op: "move", to: "n" } }),
    good: () => ({ step: { op: "move", to: "N" } }),
    error: "Bad step",
    finds: "enum_mismatch /step/to",
    suggests: "N",
  },
  "another word each time for one of many choices, in an array": {
    schema: object({ pots: list(object({ glaze: { enum: [..."abcdefghijklmnop", "celadon"] } })) }),
    bad: (n) => ({ pots: [{ glaze: "a" }, { glaze: ["green", "jade", "mint"][n] }] }),
    good: () => ({ pots: [{ glaze: "a" }, { glaze: "celadon" }] }),
    error: "Bad glaze",
    finds: "enum_mismatch /pots/*/glaze",
    suggests: "celadon",
  },
  "a synonym that shares no word": {
    schema: closed({ trip: closed({ destination: text, origin: text }, "destination", "origin") }),
    bad: (n) => ({ trip: { origin: "Oslo", city: `Town ${n}` } }),
    good: (n) => ({ trip: { origin: "Oslo", destination: `Town ${n}` } }),
    error: "KeyError: 'destination'",
    finds: "misnamed_property /trip/destination",
    suggests: "destination",
  },
  "a synonym for an optional field of an open schema": {
    schema: object({ email: text, phone: text }),
    bad: (n) => ({ mobile: `555-010${n}` }),
    good: (n) => ({ phone: `555-010${n}` }),
    error: "Give some way to reach the customer",
    finds: "misnamed_property /phone",
  },
  "a synonym with no schema": {
    bad: (n) => ({ path: `/a/${n}` }),
    good: (n) => ({ target: `/a/${n}` }),
    error: "TypeError: expected str, not NoneType",
    finds: "misnamed_property /target",
  },
  "a name that a validator's message reports": {
    bad: (n) => ({ q: `x${n}` }),
    good: (n) => ({ query: `x${n}` }),
    error:
      "1 validation error for act\nquery\n  Field required [type=missing, input_value={}, input_type=dict]",
    finds: "misnamed_property /query",
  },
  "null for an optional choice": {
    schema: object({ items: list(object({ size: { type: "string", enum: ["S", "M"] } })) }),
    bad: () => ({ items: [{ size: "S" }, { size: null }] }),
    good: () => ({ items: [{ size: "S" }, {}] }),
    error: "size cannot be null",
    finds: "null_for_optional /items/*/size",
  },
  "an empty text that only the handler refuses": {
    schema: object({ q: text, since: text }, "q"),
    bad: (n) => ({ q: `w${n}`, since: "" }),
    good: (n) => ({ q: `w${n}` }),
    error: "RangeError: Invalid time value",
    finds: "empty_for_optional /since",
  },
  "a wrapper around optional fields": {
    schema: object({ city: text }),
    bad: (n) => ({ params: { city: `T${n}` } }),
    good: (n) => ({ city: `T${n}` }),
    error: "Cannot read properties of undefined (reading 'trim')",
    finds: "wrapped_input ",
  },
  "a date in a local form": {
    schema: object({ day: { type: "string", format: "date" } }),
    bad: (n) => ({ day: `0${n + 1}/03/2026` }),
    good: (n) => ({ day: `2026-03-0${n + 1}` }),
    error: "Could not read the day",
    finds: "bad_format /day",
  },
  "a name where an id belongs, reported as not found": {
    schema: object({ members: list(object({ user: text })) }),
    bad: (n) => ({ members: [{ user: ["ana", "bo.k", "cy"][n] }] }),
    good: (n) => ({ members: [{ user: uuid(n) }] }),
    error: (n) => `User ${["ana", "bo.k", "cy"][n]} not found`,
    finds: "undeclared_constraint /members/*/user",
  },
  "an id without its prefix": {
    schema: object({ order: text }),
    bad: (n) => ({ order: `48${n}17` }),
    good: (n) => ({ order: `ord_48${n}17` }),
    error: "400 Bad Request",
    finds: "undeclared_constraint /order",
  },
  "a title where a slug belongs": {
    schema: object({ page: text }),
    bad: (n) => ({ page: ["Getting Started", "Price List", "About Us"][n] }),
    good: (n) => ({ page: ["getting-started", "price-list", "", "faq"][n] }),
    error: "Malformed page reference",
    finds: "undeclared_constraint /page",
  },
  "a channel's name where its id belongs": {
    schema: object({ channel: text, text }),
    bad: (n) => ({ channel: ["#general", "#ops", "#sales"][n], text: `Note ${n}` }),
    good: (n) => ({ channel: `C0${n}4BE91L`, text: `Note ${n}` }),
    error: "channel_not_found",
    finds: "undeclared_constraint /channel",
  },
  "a name without its owner": {
    schema: object({ repo: text }),
    bad: (n) => ({ repo: ["maps", "docs", "site"][n] }),
    good: (n) => ({ repo: ["geo/maps", "geo/docs", "", "web/shop"][n] }),
    error: "list index out of range",
    finds: "undeclared_constraint /repo",
  },
  "an abbreviation for a time zone": {
    schema: object({ zone: text }),
    bad: (n) => ({ zone: ["JST", "MST", "BST"][n] }),
    good: (n) => ({ zone: ["Asia/Tokyo", "America/Denver", "", "Europe/Oslo"][n] }),
    error: "Zone not found",
    finds: "undeclared_constraint /zone",
    suggests: "IANA",
  },
  "a maximum that the error states": {
    schema: object({ page_size: integer }),
    bad: (n) => ({ page_size: [200, 100, 500][n] }),
    good: (n) => ({ page_size: [50, 25, 0, 10][n] }),
    error: "Upstream said 400: no more than 50 per request",
    finds: "undeclared_constraint /page_size",
    suggests: 50,
  },
  "a maximum that reads like a rate limit": {
    schema: object({ count: integer }),
    bad: (n) => ({ count: [40, 100, 30][n] }),
    good: (n) => ({ count: [25, 20, 0, 10][n] }),
    error: "count is over the per-request limit of 25",
    finds: "undeclared_constraint /count",
    suggests: 25,
  },
  "a maximum that reads like a state of the world": {
    schema: object({ nights: integer, room: text }),
    bad: (n) => ({ nights: [21, 30, 15][n], room: `R${n}` }),
    good: (n) => ({ nights: [14, 14, 0, 3][n], room: `R${n}` }),
    error: "Stays longer than 14 nights are not available",
    finds: "undeclared_constraint /nights",
    suggests: 14,
  },
  "a maximum that nothing states": {
    schema: object({ depth: integer }),
    bad: (n) => ({ depth: [9, 12, 8][n] }),
    good: (n) => ({ depth: [5, 5, 0, 2][n] }),
    error: "Request rejected",
    finds: "undeclared_constraint /depth",
    suggests: 5,
  },
  "too many items": {
    schema: object({ ids: list(integer) }),
    bad: (n) => ({ ids: Array.from({ length: 12 + n }, (_, id) => id) }),
    good: (n) => ({ ids: Array.from({ length: 10 - n }, (_, id) => id) }),
    error: "A batch holds 10 at most",
    finds: "undeclared_constraint /ids",
    suggests: 10,
  },
  "too long a text": {
    schema: object({ text }),
    bad: (n) => ({ text: "so on ".repeat(30 + n) }),
    good: (n) => ({ text: "so on ".repeat(20 - n) }),
    error: "An SMS is limited to 160 characters",
    finds: "undeclared_constraint /text",
    suggests: 160,
  },
  "a minimum": {
    schema: object({ every: integer }),
    bad: (n) => ({ every: [5, 10, 1][n] }),
    good: (n) => ({ every: [60, 120, 0, 300][n] }),
    error: "The interval must be at least 60 seconds",
    finds: "undeclared_constraint /every",
    suggests: 60,
  },
  "a field that only the handler requires": {
    schema: object({ title: text, team: text }, "title"),
    bad: (n) => ({ title: `Bug ${n}` }),
    good: (n) => ({ title: `Bug ${n}`, team: "web" }),
    error: "team is required",
    finds: "undeclared_constraint /team",
  },
  "a draft 4 bound": {
    schema: object({ price: { type: "number", minimum: 0, exclusiveMinimum: true, maximum: 90 } }),
    bad: (n) => ({ price: 100 + n }),
    good: () => ({ price: 90 }),
    error: "INTERNAL_ERROR",
    finds: "out_of_range /price",
    suggests: 90,
  },
  "a rate limit, though the input breaks the schema": {
    schema: object({ n: integer }),
    bad: () => ({ n: "1" }),
    good: () => ({ n: 1 }),
    error: "429 Too Many Requests",
  },
  "a timeout, though the field of that name is wrong": {
    schema: object({ timeout: integer }),
    bad: () => ({ timeout: "5" }),
    good: () => ({ timeout: 50 }),
    error: "The request timed out; raise timeout",
  },
  "one value that fails, though the error holds the letters of the other": {
    schema: object({ zone: text }),
    bad: () => ({ zone: "eu" }),
    good: () => ({ zone: "us" }),
    error: "The cluster said no",
  },
  "a bound whose error speaks in the first person": {
    schema: object({ stars: { ...integer, maximum: 5 } }),
    bad: (n) => ({ stars: 8 + n }),
    good: () => ({ stars: 5 }),
    error: "We do five stars here",
    finds: "out_of_range /stars",
  },
  "a denial of one value": {
    schema: object({ repo: text }),
    bad: () => ({ repo: "secret" }),
    good: () => ({ repo: "public" }),
    error: "Permission denied",
  },
  "well-formed ids that do not exist": {
    schema: object({ id: integer }),
    bad: (n) => ({ id: 9_000 + n }),
    good: (n) => ({ id: 100 + n }),
    error: (n) => `No ticket ${9_000 + n}`,
  },
  "high ids that are called invalid": {
    schema: object({ ticket: integer }),
    bad: (n) => ({ ticket: 9_000 + n }),
    good: (n) => ({ ticket: 100 + n }),
    error: "Invalid id",
  },
  "files that do not exist": {
    schema: object({ path: text }),
    bad: (n) => ({ path: `src/gone${n}.js` }),
    good: (n) => ({ path: `src/here${n}.ts` }),
    error: "File does not exist",
  },
  "a query that a retry reworded": {
    schema: object({ statement: text }),
    bad: (n) => ({ statement: `SELEC a${n} FROM t` }),
    good: (n) => ({ statement: `SELECT a${n} FROM t` }),
    error: "syntax error in statement",
  },
  "a stock that runs out": {
    schema: object({ quantity: integer }),
    bad: (n) => ({ quantity: 10 + n }),
    good: (n) => ({ quantity: 2 + n }),
    error: (n) => `Only ${2 + n} left`,
  },
  "a balance that is too low": {
    schema: object({ amount: integer }),
    bad: (n) => ({ amount: 900 + n }),
    good: (n) => ({ amount: 20 + n }),
    error: "Insufficient funds",
  },
  "a crash that the same input survives": {
    schema: object({ n: integer }),
    bad: (n) => ({ n }),
    good: (n) => ({ n }),
    error: "Unexpected error",
  },
};

const SHARED_CASES = "../shared/schema-cases.jsonl";
const sharedCases = existsSync(SHARED_CASES) ? await readLabels<SchemaCase>(SHARED_CASES) : [];

onEachEngine("schema cases", (store) => {
  it.each(Object.entries(STORIES))("%s", async (name, story) => {
    expect(await missOf(store.db, caseOf(name, story))).toBeUndefined();
  });

  it("needs a pattern in two conversations", async () => {
    const { calls, ...rest } = caseOf("one conversation", { ...STORIES["a minimum"], finds: undefined });
    const inOne = calls.map((call, turn) => ({ ...call, conversation: "c", turn }));
    expect(await missOf(store.db, { ...rest, calls: inOne })).toBeUndefined();
  });

  describe.skipIf(sharedCases.length === 0)(`of ${SHARED_CASES}, if it is there`, () => {
    it("passes them all", async () => {
      for (const schemaCase of sharedCases)
        expect(await missOf(store.db, schemaCase), schemaCase.id).toBeUndefined();
    });
  });
});
