import { expect, test } from "vitest";
import { parseTime } from "./time";

const TIME = Date.UTC(2031, 0, 2, 3, 4, 5);

test.each([
  "2031-01-02T03:04:05Z",
  "2031-01-02t03:04:05.000000123z",
  "2031-01-02 03:04:05-00:00",
  "2031-01-02T08:34:05+05:30",
  "2031-01-01T22:04:05-0500",
  TIME,
  TIME / 1000,
])("reads %j", (value) => expect(parseTime(value)).toBe(TIME));

test.each([
  "2031-01-02T03:04:05",
  "01/02/2031",
  "2031-13-02T03:04:05Z",
  "2031-02-30T03:04:05.000Z",
  "120",
  1e30,
  null,
])("does not guess at %j", (value) => expect(parseTime(value)).toBeUndefined());
