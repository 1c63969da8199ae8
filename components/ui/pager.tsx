import { Stay } from "./links";

interface Props {
  cursor: string | undefined;
  next: string | null;
}

export function Pager({ cursor, next }: Props) {
  if (!cursor && !next) return null;
  return (
    <nav aria-label="Pages" className="flex flex-wrap items-center justify-end gap-2 border-t px-4 py-2.5">
      {cursor && (
        <Stay params={{ cursor: undefined, call: undefined }} scroll className="button">
          First page
        </Stay>
      )}
      {next && (
        <Stay params={{ cursor: next, call: undefined }} scroll className="button">
          Next page
        </Stay>
      )}
    </nav>
  );
}
