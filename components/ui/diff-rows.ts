import { diffJson, diffWordsWithSpace } from "diff";
import { cut, plural } from "@/lib/core/text";

export interface DiffRow {
  kind: "same" | "added" | "removed" | "gap";
  words: { text: string; isChanged?: boolean }[];
}

/** Bounds on the work and on the page, for inputs of hundreds of kilobytes. */
const MAX_EDITS = 200;
const MAX_ROWS = 120;
const MAX_LINE = 3_000;
const QUIET_STRETCH = 160;

const pretty = (value: unknown): string => `${JSON.stringify(value, null, 2) ?? ""}\n`;
const linesOf = (text: string): string[] => text.replace(/\n$/, "").split("\n");
const row = (kind: DiffRow["kind"], text: string): DiffRow => ({
  kind,
  words: [{ text: cut(text, kind === "same" ? 300 : MAX_LINE) }],
});
const gap = (count: number, what: string): DiffRow => row("gap", `⋯ ${plural(count, what)}`);

/** The changed lines of two JSON values, with `context` lines around them and the changed words marked. */
export function diffRows(before: unknown, after: unknown, context: number): DiffRow[] {
  const [old, now] = [pretty(before), pretty(after)];
  const parts = diffJson(old, now, { maxEditLength: MAX_EDITS });
  if (!parts) return [...capped(replaced(old, "")), ...capped(replaced("", now))];

  const rows = parts.flatMap(({ value, added, removed }, index) => {
    if (removed) return replaced(value, parts[index + 1]?.added ? (parts[index + 1]?.value ?? "") : "");
    if (added) return parts[index - 1]?.removed ? [] : replaced("", value);
    const lines = linesOf(value).map((line) => row("same", line));
    const [head, tail] = [index === 0 ? 0 : context, index === parts.length - 1 ? 0 : context];
    const hidden = lines.length - head - tail;
    if (context === 0) return [];
    return hidden > 1 ? lines.toSpliced(head, hidden, gap(hidden, "unchanged line")) : lines;
  });
  return capped(rows);
}

function capped(rows: DiffRow[]): DiffRow[] {
  return rows.length > MAX_ROWS
    ? [...rows.slice(0, MAX_ROWS), gap(rows.length - MAX_ROWS, "more line")]
    : rows;
}

function replaced(old: string, now: string): DiffRow[] {
  const [removed, added] = [old ? linesOf(old) : [], now ? linesOf(now) : []];
  const pairs =
    removed.length === added.length
      ? removed.slice(0, MAX_ROWS).map((line, index) => byWord(line, added[index] ?? ""))
      : [];
  return [
    ...removed.map((line, index) => pairs[index]?.removed ?? row("removed", line)),
    ...added.map((line, index) => pairs[index]?.added ?? row("added", line)),
  ];
}

function byWord(old: string, now: string): Record<"removed" | "added", DiffRow> | undefined {
  const parts = diffWordsWithSpace(old, now, { maxEditLength: MAX_EDITS / 4 });
  if (!parts) return undefined;
  const side = (kind: "removed" | "added"): DiffRow => ({
    kind,
    words: parts
      .filter((part) => part[kind] || !(part.added || part.removed))
      .map((part) =>
        part[kind]
          ? { text: cut(part.value, MAX_LINE), isChanged: true }
          : { text: withoutMiddle(part.value) },
      ),
  });
  return { removed: side("removed"), added: side("added") };
}

function withoutMiddle(text: string): string {
  return text.length > 3 * QUIET_STRETCH
    ? `${text.slice(0, QUIET_STRETCH)} … ${text.slice(-QUIET_STRETCH)}`.toWellFormed()
    : text;
}
