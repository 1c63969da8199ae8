import { expect, test } from "vitest";
import { retryAfterMs } from "./backoff";

test.each([
  ["120", 120_000],
  ["Thu, 01 Jan 1970 00:00:05 GMT", 4_000],
  ["99999999999", 2 ** 31 - 1],
  ["-1", undefined],
  ["soon", undefined],
])("Retry-After: %s", (header, ms) => expect(retryAfterMs(header, 1_000)).toBe(ms));
