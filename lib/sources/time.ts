const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d):(\d\d)(?:[.,](\d+))? ?(?:[Zz]|UTC|([+-]\d\d)(?::?(\d\d))?)$/;
const WITHOUT_ZONE = /^\d{4}-\d\d-\d\d[Tt ][\d:.,]+$/;

/** Above this a count from the epoch is in milliseconds: as seconds it would lie past the year 5000. */
const LARGEST_SECONDS = 1e11;
const LARGEST_TIME = Date.UTC(9999, 11, 31);

/** Milliseconds since the epoch, for RFC 3339 in any spelling or a Unix time. */
export function parseTime(value: unknown): number | undefined {
  if (typeof value === "number") {
    const time = Math.round(value < LARGEST_SECONDS ? value * 1000 : value);
    return time > 0 && time <= LARGEST_TIME ? time : undefined;
  }
  const match = typeof value === "string" ? RFC_3339.exec(value.trim()) : null;
  if (!match) return undefined;
  const [, date, minute, second, fraction = "", zoneHours, zoneMinutes = "00"] = match;
  const seconds = second === "60" ? "59.999" : `${second}.${fraction.padEnd(3, "0").slice(0, 3)}`;
  const time = Date.parse(`${date}T${minute}:${seconds}${zoneHours ? `${zoneHours}:${zoneMinutes}` : "Z"}`);
  return Number.isNaN(time) ? undefined : time;
}

/** Why `parseTime` does not read a value. */
export function timeProblem(value: unknown): string {
  const shown = JSON.stringify(value).slice(0, 40);
  return typeof value === "string" && WITHOUT_ZONE.test(value.trim())
    ? `the time ${shown} has no zone (add Z or an offset)`
    : `the time ${shown} is not RFC 3339`;
}
