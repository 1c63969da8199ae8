import type { Filter } from "@/lib/api/filters";

/** The length of a whole list. One that fits on its first page needs no `count` query. */
export function totalOf(
  { cursor }: Filter,
  page: { rows: unknown[]; next: string | null },
  count: () => Promise<number>,
): Promise<number> | number {
  return cursor === undefined && page.next === null ? page.rows.length : count();
}
