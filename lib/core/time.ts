import { DAY, HOUR, MINUTE, SECOND } from "./durations";

const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])(\d\d):?([0-5]\d))$/;

/** The last instant that RFC 3339 can spell. */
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

const twoDigits = (part: number): string => (part < 10 ? "0" : "") + Math.floor(part);
let lastDay = { number: 0, date: "1970-01-01T" };

/** As `toISOString`, which is slow, and so is asked only when the day changes. */
export function formatTime(epochMs: number): string {
  const time = Math.trunc(epochMs);
  const number = Math.floor(time / DAY);
  if (number !== lastDay.number) lastDay = { number, date: new Date(time).toISOString().replace(/T.*/, "T") };
  const ms = time - number * DAY;
  const clock = `${twoDigits(ms / HOUR)}:${twoDigits((ms % HOUR) / MINUTE)}:${twoDigits((ms % MINUTE) / SECOND)}`;
  return `${lastDay.date}${clock}.${twoDigits((ms % SECOND) / 10)}${ms % 10}Z`;
}
