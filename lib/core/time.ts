const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])(\d\d):?([0-5]\d))$/;

/** The last instant that RFC 3339 can express. */
export const END_OF_TIME = Date.UTC(10_000, 0, 1) - 1;

/** Epoch milliseconds for any RFC 3339 spelling of a time from 1970 on. A time with no offset is ambiguous. */
export function parseTime(text: string): number | undefined {
  const match = RFC_3339.exec(text);
  if (!match) return undefined;
  const part = (group: number): number => Number(match[group] ?? 0);
  const [year, month, day, hour, minute, second] = [part(1), part(2), part(3), part(4), part(5), part(6)];
  const midnight = Date.UTC(year, month - 1, day);
  const isRealDay = year >= 100 && month >= 1 && month <= 12 && day >= 1 && midnight < Date.UTC(year, month);
  if (!isRealDay || hour > 23 || minute > 59 || second > 60 || part(9) > 23) return undefined;
  const offset = (part(9) * 60 + part(10)) * (match[8] === "-" ? -1 : 1);
  const milliseconds = Number((match[7] ?? "").padEnd(3, "0").slice(0, 3));
  const time = midnight + ((hour * 60 + minute - offset) * 60 + second) * 1000 + milliseconds;
  return time >= 0 && time <= END_OF_TIME ? time : undefined;
}

export const formatTime = (epochMs: number): string => new Date(epochMs).toISOString();
