import { plural } from "../../core/text";
import type { PairingCounts } from "../../formats/pairing/pairer";

export interface ImportReceipt extends PairingCounts {
  /** Files that were recognised as logs. */
  files: number;
  calls: number;
  failures: number;
  /** Failures that carry the error flag. */
  flagged: number;
  /** What the server made of the calls. */
  accepted: number;
  duplicates: number;
  rejected: number;
  /** Versions of tool definitions. */
  tools: number;
  badLines: number;
  /** Those of the bad lines that are whole records, in another encoding. */
  notUtf8: number;
  projects: string[];
  skipped: { path: string; reason: string }[];
  /** The first problem of each kind in each file, with how many there are like it. */
  problems: { path: string; line?: number; cause: string; count: number }[];
}

const LISTED = 10;

export function formatReceipt(receipt: ImportReceipt): string {
  const { files, calls, failures, flagged, accepted, duplicates, rejected, tools, projects } = receipt;
  const into = projects.length > 0 ? ` into project ${projects.join(", ")}` : "";
  const rows: [string, string | undefined][] = [
    [
      "Calls",
      `${count(accepted)} new, ${plural(duplicates, "duplicate")}${rejected ? `, ${count(rejected)} rejected` : ""}`,
    ],
    ["Failures", `${count(failures)}: ${count(flagged)} flagged, ${count(failures - flagged)} unflagged`],
    ["Tools", some(tools, "definition")],
    [
      "Repeats",
      some(receipt.repeats, "further copy of a call, counted once", "further copies of calls, counted once"),
    ],
    ["Left out", leftOut(receipt)],
  ];
  const skipped = receipt.skipped.map(({ path, reason }) => `${path}: ${reason}`);
  const problems = receipt.problems.map(
    ({ path, line, cause, count: times }) =>
      `${path}${line ? `:${line}` : ""}: ${cause}${times > 1 ? ` (and ${count(times - 1)} more in this file)` : ""}`,
  );
  return [
    `Read ${plural(calls, "call")} from ${plural(files, "file")}${into}.`,
    ...rows.flatMap(([label, text]) => (text ? `  ${label.padEnd(9)} ${text}` : [])),
    ...list(`Skipped ${plural(skipped.length, "file")}:`, skipped),
    ...list("Problems:", problems),
  ].join("\n");
}

function leftOut({ unanswered, orphanResults, badLines }: ImportReceipt): string {
  return [
    some(unanswered, "call with no result", "calls with no result"),
    some(orphanResults, "result with no call", "results with no call"),
    some(badLines, "bad line"),
  ]
    .filter(Boolean)
    .join(", ");
}

function list(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const more =
    items.length > LISTED ? [`… and ${count(items.length - LISTED)} more; --json lists them all`] : [];
  return [heading, ...[...items.slice(0, LISTED), ...more].map((item) => `  ${item}`)];
}

function count(value: number): string {
  return value.toLocaleString("en-US");
}

function some(value: number, one: string, many?: string): string | undefined {
  return value > 0 ? plural(value, one, many) : undefined;
}
