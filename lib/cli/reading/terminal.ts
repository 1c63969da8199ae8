import Table from "cli-table3";
import { cut } from "../../core/text";

/** Recorded text comes from outside, and must not steer the terminal. */
export const printable = (text: string): string => text.replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, " ");

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ").trim();

export interface Column<Item> {
  heading: string;
  cell(item: Item): string;
  isNumber?: boolean;
}

const NO_BORDERS = Object.fromEntries(
  ["top", "bottom", "left", "right", "mid"]
    .flatMap((side) => [side, `${side}-mid`, `${side}-left`, `${side}-right`])
    .map((part) => [part, ""]),
);
const LEAST_TEXT = 40;

/** Aligned columns. The last is free text, and is cut to what `width` leaves. */
export function formatTable<Item>(columns: Column<Item>[], items: Item[], width: number): string {
  const rows = [
    columns.map(({ heading }) => heading),
    ...items.map((item) => columns.map(({ cell }) => oneLine(cell(item)))),
  ];
  const table = new Table({
    chars: { ...NO_BORDERS, middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
    colAligns: columns.map(({ isNumber }) => (isNumber ? "right" : "left")),
  });
  table.push(...rows.map((row) => row.slice(0, -1)));
  const room = Math.max(width - table.width - 2, LEAST_TEXT);
  const lines = table.toString().split("\n");
  return lines.map((line, index) => `${line}  ${cut(rows[index]?.at(-1) ?? "", room)}`.trimEnd()).join("\n");
}
