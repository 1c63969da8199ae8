import { expect, test } from "vitest";
import { cut } from "./text";

test("text is cut on code points", () => {
  expect([cut("😀😀😀", 3), cut("😀😀😀", 2)]).toEqual(["😀😀😀", "😀…"]);
});
