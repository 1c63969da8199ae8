import { expect, test } from "vitest";
import { harness, toolThat } from "../testing/harness";
import { failureFromResponse, SUME_CODES } from "..";

const sume = (status: number, code: string, more = {}) =>
  Response.json({ error: { code, message: "Said by Sume.", request_id: "req_1", ...more } }, { status });

test.each([
  [400, "invalid_input"],
  [401, "denied"],
  [404, "not_found"],
  [409, "precondition"],
  [413, "too_large"],
  [429, "rate_limited"],
  [500, "unavailable"],
  [504, "timeout"],
])("status %i with a page of HTML is %s", async (status, failureClass) => {
  const failure = await failureFromResponse(
    new Response("<html>nginx</html>", { status, headers: { "x-request-id": "r9", "retry-after": "120" } }),
  );
  expect(failure).toMatchObject({
    class: failureClass,
    httpStatus: status,
    requestId: "r9",
    retryAfterMs: 120_000,
  });
  expect(failure.message).not.toContain("nginx");
});

test("problem+json gives its code, title and detail", async () => {
  const problem = {
    type: "https://example.com/problems/sold-out",
    title: "Sold out",
    detail: "No seat is left.",
  };
  const failure = await failureFromResponse(Response.json(problem, { status: 400 }), {
    codes: { "sold-out": "precondition" },
  });
  expect(failure).toMatchObject({
    class: "precondition",
    message: expect.stringContaining("Sold out: No seat is left."),
  });
});

test.each([
  [sume(400, "concurrency_limit_reached"), { class: "rate_limited", retryable: false }],
  [sume(402, "insufficient_funds"), { class: "denied", requestId: "req_1" }],
  [sume(503, "database_busy", { retry_after_seconds: 2 }), { class: "unavailable", retryAfterMs: 2_000 }],
  [
    sume(400, "invalid_request", { details: { fps: "too high" } }),
    { message: expect.stringContaining("fps") },
  ],
  [sume(404, "constructor"), { class: "not_found" }],
])("Sume's code outranks the status (%#)", async (response, expected) => {
  expect(await failureFromResponse(response, { codes: SUME_CODES })).toMatchObject(expected);
});

test("an endless body is not read to its end", async () => {
  const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1024)) });
  expect((await failureFromResponse(new Response(body, { status: 503 }))).class).toBe("unavailable");
});

test("the model is told to reuse the key that it chose", async () => {
  const run = async () =>
    Promise.reject(await failureFromResponse(sume(429, "rate_limited"), { codes: SUME_CODES }));
  const inputSchema = { type: "object", properties: { idempotency_key: { type: "string" } } };
  const { call, events } = await harness([toolThat(run, { inputSchema })]);
  expect((await call({ idempotency_key: "job-7" })).content).toContain('reuse the idempotency key "job-7"');
  expect(await events()).toMatchObject([{ errorCode: "rate_limited", httpStatus: 429, requestId: "req_1" }]);
});

test("a failed job that was read correctly is a normal result", async () => {
  const job = { id: "job_1", status: "failed", error: { code: "render_failed", message: "Bad frame." } };
  const { call, events } = await harness([toolThat(() => job, { name: "get_job" })]);
  expect((await call()).is_error).toBeUndefined();
  expect((await events())[0]!.class).toBeUndefined();
});

test("a body of plain text is passed on when the input was at fault", async () => {
  const answer = (status: number) => failureFromResponse(new Response("start is after end\n", { status }));
  expect((await answer(400)).message).toBe("The service answered HTTP 400: start is after end");
  expect((await answer(500)).message).toBe("The service answered HTTP 500.");
});

test("what the server does not implement is not retried", async () => {
  const run = async () => Promise.reject(await failureFromResponse(new Response("", { status: 501 })));
  const { call, events } = await harness([toolThat(run, { idempotent: true })]);
  expect((await call()).content).toContain("Do not retry");
  expect(await events()).toMatchObject([{ attempts: 1 }]);
});
