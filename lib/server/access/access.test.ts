import { expect, it } from "vitest";
import { DAY } from "../../core/durations";
import { onEachEngine } from "../../store/testing/engines";
import { createAccess } from "./access";
import { ADDRESS_HEADER } from "./visitor";

const LONG = "a-long-admin-token-for-tests";
const SHORT = "hunter2";

const from = (peer: string, forwarded?: string) =>
  new Headers({ [ADDRESS_HEADER]: peer, ...(forwarded && { "x-forwarded-for": forwarded }) });
const statusOf = (answer: Promise<unknown>) =>
  answer.then(
    () => 200,
    ({ status }) => status,
  );

onEachEngine("access", (store) => {
  function server(token = LONG, clock = { now: 0 }) {
    const access = createAccess(store.db, token, {
      publicUrl: new URL("https://toolfault.test"),
      localUrl: "http://127.0.0.1:4319",
      now: () => clock.now,
    });
    return {
      ...access,
      tryToken: (headers: Headers, attempt = token) => statusOf(access.logIn(headers, attempt)),
      session: async () => new Headers({ cookie: (await access.logIn(from("::1"), token)).split(";")[0] }),
      admits: (headers: Headers) => statusOf(access.admit(headers, "admin")),
    };
  }

  it("ends one session on every server at Log out, and no other", async () => {
    const [first, second] = [server(), server()];
    const [mine, yours] = [await first.session(), await first.session()];
    expect(await second.admits(mine)).toBe(200);
    await first.logOut(mine);
    expect([await second.admits(mine), await second.admits(yours)]).toEqual([401, 200]);
  });

  it("ends a session after 14 days, and with a new token", async () => {
    const session = await server().session();
    expect(await server(LONG, { now: 13 * DAY }).admits(session)).toBe(200);
    expect(await server(LONG, { now: 14 * DAY }).admits(session)).toBe(401);
    expect(await server(SHORT).admits(session)).toBe(401);
  });

  it.each([LONG, SHORT])("stops only the guesser behind a proxy, with the token %s", async (token) => {
    const { tryToken } = server(token);
    // The guesser makes up the start of the header, and the proxy adds the true address.
    for (let guess = 0; guess < 80; guess++)
      await tryToken(from("10.0.0.2", `192.0.2.${guess}, 203.0.113.7`), "guess");
    expect(await tryToken(from("10.0.0.2", "203.0.113.7"))).toBe(429);
    expect(await tryToken(from("10.0.0.2", "203.0.113.8"))).toBe(200);
  });

  it.each([
    [LONG, 200],
    [SHORT, 429],
  ])(
    "behind a proxy that names no one, or passes on made-up names, answers %s with %i",
    async (token, status) => {
      for (const forwarded of [() => undefined, (guess: number) => `192.0.2.${guess}`]) {
        const { tryToken } = server(token);
        for (let guess = 0; guess < 60; guess++)
          await tryToken(from("::ffff:127.0.0.1", forwarded(guess)), "guess");
        expect(await tryToken(from("::ffff:127.0.0.1", forwarded(60)), "guess")).toBe(429);
        expect(await tryToken(from("::ffff:127.0.0.1", forwarded(61)))).toBe(status);
      }
    },
  );

  it("believes no forwarded address from the internet", async () => {
    const { tryToken } = server();
    for (let guess = 0; guess < 10; guess++) await tryToken(from("203.0.113.7", `192.0.2.${guess}`), "guess");
    expect(await tryToken(from("203.0.113.7", "192.0.2.99"))).toBe(429);
  });

  it("lets the token through as a bearer while another sender has a wrong one", async () => {
    const { admits } = server();
    const bearer = (token: string) =>
      new Headers([...from("127.0.0.1"), ["authorization", `Bearer ${token}`]]);
    for (let guess = 0; guess < 20; guess++) await admits(bearer("wrong"));
    expect(await admits(bearer(LONG))).toBe(200);
  });
});
