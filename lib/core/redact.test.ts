import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanEvent } from "./clean-event";
import { defaultRedactor } from "./redact";
import { snapshot } from "./snapshot";

const SECRET = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6";

test.each([
  `sk-ant-api03-${SECRET}`,
  ..."sk- rk_ sk_live_ rk_test_ ghp_ ghs_ github_pat_ glpat- xoxb- xapp- npm_ whsec_ tfk_ hf_ AIza ya29. sume_live_"
    .split(" ")
    .map((prefix) => prefix + SECRET),
  ...[
    "PASSWD",
    "passphrase",
    "Signing-Key",
    "gh_token",
    "a;Pwd",
    "/?Key",
    "/?SIG",
    "/?a&X-Amz-Signature",
  ].map((name) => `${name}=${SECRET}`),
  `AUTHORIZATION: Bot ${SECRET}`,
  `Basic ${SECRET}`,
  `eyJhbGciOiJub25lIn0.eyJ${SECRET}.`,
  `hooks.slack.com/services/${SECRET}`,
  `login --password ${SECRET}`,
  `login --token ${SECRET}`,
  `login --api-key ${SECRET}`,
  `'Password'  = '${SECRET}'`,
  `"authorization" : "Token ${SECRET}"`,
  `Bearer ${SECRET}`,
  `curl -H "Authorization: Bearer ${SECRET}"`,
  `mongodb+srv://app:${SECRET}@cluster/db`,
  `redis://:${SECRET}@cache`,
  `AWS_SECRET_ACCESS_KEY=${SECRET}`,
  `{\\"client_secret\\": \\"${SECRET}\\"}`,
  `x-api-key: ${SECRET}`,
  `https://example.com/a?access_token=${SECRET}&b=1`,
  `Cookie: sid=${SECRET}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}\n-----END RSA PRIVATE KEY-----`,
])("%s loses its secret, and a second pass changes nothing", (text) => {
  const clean = defaultRedactor.text(text);
  expect(clean).not.toContain(SECRET.slice(8));
  expect(defaultRedactor.text(clean)).toBe(clean);
});

test.each(["AKIA", "ASIA"])("an AWS key id that begins with %s is a secret", (prefix) => {
  expect(defaultRedactor.text(`id ${prefix}${"A1".repeat(8)}`)).toBe("id [redacted]");
});

test.each([
  "Unexpected token: expected a comma",
  "max_tokens=4096",
  "password is required",
  "next_page_token=abcdef123456",
  "task-1234567890123456",
])("%s is no secret", (text) => expect(defaultRedactor.text(text)).toBe(text));

test("a snapshot of anything is well-formed JSON", () => {
  const anything = fc.anything({
    withBigInt: true,
    withMap: true,
    withDate: true,
    withSparseArray: true,
    stringUnit: fc.constantFrom("a", "\0", "\uD800", "😀"),
  });
  const property = fc.property(
    anything,
    (value) => !/\\u0000|\\ud800/.test(JSON.stringify(snapshot(value).value)),
  );
  fc.assert(property, { seed: 2 });
});

test("an event names what was cut or redacted, and its message does not repeat a secret of the input", () => {
  const input = { password: "plain words", body: "x".repeat(200_000), limit: 5 };
  const event = cleanEvent({
    id: "1",
    tool: "t",
    conversation: "c",
    at: "",
    isError: true,
    message: "Refused plain words",
    input,
  });
  expect(event).toMatchObject({
    message: "Refused [redacted]",
    altered: ["/password", "/body"],
    input: { limit: 5 },
  });
});
