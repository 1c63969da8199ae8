import { Stay } from "./links";
import { Time } from "./time";

interface Props {
  cursor: string | undefined;
  next: string | null;
  searchedBackTo?: string;
}

export function Pager({ cursor, next, searchedBackTo }: Props) {
  if (!cursor && !next) return null;
  return (
    <nav aria-label="Pages" className="flex flex-wrap items-center justify-end gap-2 border-t px-4 py-2.5">
      {searchedBackTo && (
        <p className="text-muted mr-auto">
          Searched back to <Time at={searchedBackTo} pattern="d MMM yyyy, HH:mm" />.
        </p>
      )}
      {cursor && (
        <Stay params={{ cursor: undefined, call: undefined }} scroll className="button">
          First page
        </Stay>
      )}
      {next && (
        <Stay params={{ cursor: next, call: undefined }} scroll className="button">
          {searchedBackTo ? "Search further back" : "Next page"}
        </Stay>
      )}
    </nav>
  );
}
