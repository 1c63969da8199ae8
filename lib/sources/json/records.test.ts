import fc from "fast-check";
import { expect, test } from "vitest";
import { RecordSplitter } from "./records";

function split(text: string, pieceLength = text.length || 1) {
  const found = { values: [] as unknown[], lines: [] as number[], badLines: [] as number[] };
  const splitter = new RecordSplitter({
    record: (value, line) => (found.values.push(value), found.lines.push(line)),
    malformed: (_cause, line) => found.badLines.push(line),
  });
  for (let start = 0; start < text.length; start += pieceLength)
    splitter.push(text.slice(start, start + pieceLength));
  splitter.end();
  return found;
}

const LAYOUTS: ((records: object[]) => string)[] = [
  (records) => records.map((record) => JSON.stringify(record)).join("\n"),
  (records) => `\uFEFF\r\n${records.map((record) => `${JSON.stringify(record)}\r\n\r\n`).join("")}`,
  (records) => records.map((record) => JSON.stringify(record, null, 2)).join("\n"),
  (records) => JSON.stringify(records),
  (records) => `\uFEFF${JSON.stringify(records, null, "\t")}`,
];

test("every layout, in pieces of any size, gives the same records", () => {
  const records = fc.array(fc.record({ a: fc.jsonValue(), b: fc.string() }), { maxLength: 4 });
  fc.assert(
    fc.property(
      records,
      fc.constantFrom(...LAYOUTS),
      fc.integer({ min: 1, max: 40 }),
      (values, layout, size) => {
        const found = split(layout(values), size);
        expect(JSON.stringify(found.values)).toBe(JSON.stringify(values));
        expect(found.badLines).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['[INFO] starting\n{"a":1}\n{"a":\n{"a":2}', [2, 4], [1, 3]],
  ['{"a":"cut\n{"a":1}\n{"a":2}', [2, 3], [1]],
  ['{"a":1,\n{"a":1}\n{"a":2}', [2, 3], [1]],
  ['[\n{"a":1},\n{"a":"cut\n{"a":2},\n{"a":', [2, 4], [3, 5]],
  ['{\n"a":1\n}\n{\n"b":1,\n"c":2,\n}\n{\n"a":2\n}', [1, 8], [6]],
])("a broken record in %j costs only itself", (text, lines, badLines) => {
  expect(split(text)).toEqual({ values: [{ a: 1 }, { a: 2 }], lines, badLines });
});
