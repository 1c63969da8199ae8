import clsx from "clsx";
import { isWithin } from "@/lib/core/pointer";
import { cut, plural } from "@/lib/core/text";
import { jsonLines, type JsonLine } from "./json-lines";
import { Verbatim } from "./text";

interface Props {
  value: unknown;
  /** JSON Pointers of the values to mark. */
  marked?: string[];
  tone?: "bad" | "good";
}

const SHOWN_LINES = 40;
const SHOWN_TEXT = 400;
const MARKS = { bad: "border-bad! bg-bad/12", good: "border-good! bg-good/12" };

/** An input. Long stretches are folded away, so that a marked field is in view however large the input is. */
export function JsonView({ value, marked = [], tone = "bad" }: Props) {
  if (value === undefined) return <p className="text-muted">The input was not recorded.</p>;
  const lines = jsonLines(value);
  const isMarked = ({ pointer }: JsonLine): boolean =>
    marked.some((mark) => mark !== "" && isWithin(pointer, mark));
  const start = lines.length > SHOWN_LINES ? Math.max(lines.findIndex(isMarked) - 5, 0) : 0;
  return (
    <Verbatim className="px-0!">
      <Folded lines={lines.slice(0, start)} />
      {lines.slice(start, start + SHOWN_LINES).map((line, index) => (
        <Line key={index} line={line} mark={isMarked(line) ? MARKS[tone] : undefined} />
      ))}
      <Folded lines={lines.slice(start + SHOWN_LINES)} />
    </Verbatim>
  );
}

const startOf = ({ key }: JsonLine): string => (key === undefined ? "" : `${JSON.stringify(key)}: `);
const endOf = ({ text, comma }: JsonLine): string => (comma ? `${text},` : text);

function Line({ line, mark }: { line: JsonLine; mark?: string }) {
  const Tag = mark ? "mark" : "span";
  const text = endOf(line);
  return (
    <Tag
      className={clsx("text-ink block border-l-2 border-transparent pr-3", mark)}
      style={{ paddingLeft: `calc(0.625rem + ${2 * line.depth}ch)` }}
    >
      <span className={clsx(mark ? "font-semibold" : "text-muted")}>{startOf(line)}</span>
      {text.length <= SHOWN_TEXT ? (
        text
      ) : (
        <details className="group inline">
          <summary className="inline">
            <span className="group-open:hidden">{cut(text, SHOWN_TEXT)} </span>
            <span className="link font-sans">{plural(text.length, "character")}</span>
          </summary>
          {text}
        </details>
      )}
    </Tag>
  );
}

function Folded({ lines }: { lines: JsonLine[] }) {
  if (lines.length === 0) return null;
  return (
    <details className="px-3">
      <summary className="text-accent font-sans">{plural(lines.length, "more line")}</summary>
      {lines.map((line) => "  ".repeat(line.depth) + startOf(line) + endOf(line)).join("\n")}
    </details>
  );
}
