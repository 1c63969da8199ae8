const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])(\d\d):?([0-5]\d))$/;

/** The last instant that RFC 3339 can spell. */
export const END_OF_TIME = Date.UTC(10_000, 0, 1) - 1;

/** Epoch milliseconds for any RFC 3339 spelling of a time from 1970 on. A time with no offset is ambiguous. */
export function parseTime(text: string): number | undefined {
  const match = RFC_3339.exec(text);
  if (!match) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map(Number);
  const [fraction = "", sign, offsetHours = 0, offsetMinutes = 0] = match.slice(7);
  const midnight = new Date(Date.UTC(year, month - 1, day));
  const isRealDay = midnight.getUTCFullYear() === year && midnight.getUTCMonth() === month - 1;
  if (!isRealDay || hour > 23 || minute > 59 || second > 60 || Number(offsetHours) > 23) return undefined;
  const offset = (Number(offsetHours) * 60 + Number(offsetMinutes)) * (sign === "-" ? -1 : 1);
  const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
  const time = midnight.getTime() + ((hour * 60 + minute - offset) * 60 + second) * 1000 + milliseconds;
  return time >= 0 && time <= END_OF_TIME ? time : undefined;
}

export function formatTime(epochMs: number): string {
  return new Date(epochMs).toISOString();
}
