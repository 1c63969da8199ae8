import { END_OF_TIME, parseTime as parseRfc3339 } from "../core/time";

/** RFC 3339, and what loggers make of it: a decimal comma, "UTC", or an offset of hours only. */
const LOOSE_TIME = /^([\d-]{10}[Tt ][\d:]{8})(?:[.,](\d+))? ?(?:[Zz]|UTC|([+-]\d\d)(?::?(\d\d))?)$/;
const WITHOUT_ZONE = /^\d{4}-\d\d-\d\d[Tt ][\d:.,]+$/;

/** Above this a count from the epoch is in milliseconds: as seconds it would lie past the year 5000. */
const LARGEST_SECONDS = 1e11;

/** Milliseconds since the epoch, for RFC 3339 in any spelling or a Unix time. */
export function parseTime(value: unknown): number | undefined {
  if (typeof value === "number") {
    const time = Math.round(value < LARGEST_SECONDS ? value * 1000 : value);
    return time > 0 && time <= END_OF_TIME ? time : undefined;
  }
  if (typeof value !== "string") return undefined;
  const match = LOOSE_TIME.exec(value.trim());
  if (!match) return undefined;
  const [, clock, fraction = "0", zoneHours = "+00", zoneMinutes = "00"] = match;
  // A leap second stays in its own minute.
  return parseRfc3339(`${clock}.${fraction}${zoneHours}:${zoneMinutes}`.replace(/:60\.\d+/, ":59.999"));
}

/** Why `parseTime` does not read a value. */
export function timeProblem(value: unknown): string {
  const shown = JSON.stringify(value).slice(0, 40);
  return typeof value === "string" && WITHOUT_ZONE.test(value.trim())
    ? `the time ${shown} has no zone (add Z or an offset)`
    : `the time ${shown} is not RFC 3339`;
}
