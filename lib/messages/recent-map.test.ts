import { expect, test } from "vitest";
import { RecentMap } from "./recent-map";

test("keeps the newest entries and forgets the oldest", () => {
  const map = new RecentMap<number>(3);
  const numbers = Array.from({ length: 10 }, (_, index) => map.set(String(index), index));
  expect(numbers.filter((index) => map.get(String(index)) !== undefined)).toEqual([6, 7, 8, 9]);
});
