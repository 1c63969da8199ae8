import { expect, test } from "vitest";
import { formatInZone, formatRange } from "./format";

test.each([
  ["2026-03-29T00:59:59Z", "Europe/Berlin", "Sun 29 Mar 01:59:59"],
  ["2026-03-29T01:00:00Z", "Europe/Berlin", "Sun 29 Mar 03:00:00"],
  ["2026-11-01T06:30:00Z", "America/New_York", "Sun 1 Nov 01:30:00"],
  ["2026-12-31T18:15:00Z", "Asia/Kathmandu", "Fri 1 Jan 00:00:00"],
  ["2026-01-01T03:00:00Z", "America/St_Johns", "Wed 31 Dec 23:30:00"],
])("%s in %s is %s", (time, zone, text) => {
  expect(formatInZone(time, zone, "EEE d MMM HH:mm:ss")).toBe(text);
});

test.each([
  ["2025-03-01T00:00Z", "2025-03-02T00:00Z", "1 Mar 2025"],
  ["2025-03-01T00:00Z", "2025-03-04T00:00Z", "1 Mar – 3 Mar 2025"],
  ["2024-03-01T00:00Z", "2025-03-04T00:00Z", "1 Mar 2024 – 3 Mar 2025"],
  ["2025-03-01T10:00Z", "2025-03-01T11:30Z", "1 Mar 2025 10:00 – 11:30"],
  ["2024-12-31T10:00Z", "2025-01-01T11:30Z", "31 Dec 2024 10:00 – 1 Jan 2025 11:30"],
])("the range from %s to %s names its year", (from, to, text) => {
  expect(formatRange(Date.parse(from), Date.parse(to), "UTC")).toBe(text);
});
