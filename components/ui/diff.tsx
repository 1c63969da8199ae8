import clsx from "clsx";
import { diffRows, type DiffRow } from "./diff-rows";
import { Verbatim } from "./text";

const LOOKS = {
  same: { sign: " ", row: "", word: "" },
  added: { sign: "+", row: "bg-good/10", word: "bg-good/25" },
  removed: { sign: "−", row: "bg-bad/10", word: "bg-bad/25" },
  gap: { sign: " ", row: "text-muted italic", word: "" },
} satisfies Record<DiffRow["kind"], object>;

/** What changed between two JSON values. */
export function Diff({ before, after, context }: { before: unknown; after: unknown; context: number }) {
  return (
    <Verbatim className="px-0!">
      {diffRows(before, after, context).map(({ kind, words }, index) => (
        <span key={index} className={clsx("flex gap-2 px-3", LOOKS[kind].row)}>
          <span className="shrink-0 select-none">{LOOKS[kind].sign}</span>
          <span className="min-w-0">
            {words.map(({ text, isChanged }, position) => (
              <span key={position} className={clsx(isChanged && LOOKS[kind].word)}>
                {text}
              </span>
            ))}
          </span>
        </span>
      ))}
    </Verbatim>
  );
}
