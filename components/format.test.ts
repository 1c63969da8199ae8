import { expect, test } from "vitest";
import { formatInZone } from "./format";

test.each([
  ["2026-03-29T00:59:59Z", "Europe/Berlin", "Sun 29 Mar 01:59:59"],
  ["2026-03-29T01:00:00Z", "Europe/Berlin", "Sun 29 Mar 03:00:00"],
  ["2026-11-01T06:30:00Z", "America/New_York", "Sun 1 Nov 01:30:00"],
  ["2026-12-31T18:15:00Z", "Asia/Kathmandu", "Fri 1 Jan 00:00:00"],
  ["2026-01-01T03:00:00Z", "America/St_Johns", "Wed 31 Dec 23:30:00"],
])("%s in %s is %s", (time, zone, text) => {
  expect(formatInZone(time, zone, "EEE d MMM HH:mm:ss")).toBe(text);
});
