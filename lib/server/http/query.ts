import { ApiError } from "../../api/errors";
import { isFilterName } from "../../api/filters";
import type { Operation } from "../../api/operation";
import { cut } from "../../core/text";

/** Paging parameters filter nothing, so a route with a single page may ignore them. */
const PAGING = ["limit", "cursor"];

/** A request's query parameters. An unknown one is a 400, or the answer would look filtered when it is not. */
export function readQuery(url: string, operation: Operation): Record<string, string> {
  // Monitors add parameters of their own to a health check.
  if (operation.needs === "nothing") return {};
  const taken = ["project", ...(operation.filters ?? []), ...(operation.exportable ? ["format"] : [])];
  const params = new URL(url).searchParams;
  for (const [name, value] of params) {
    const isAbsent = value === "" && isFilterName(name);
    if (!taken.includes(name) && !PAGING.includes(name) && !isAbsent)
      throw new ApiError(
        400,
        `${cut(name, 100)}: is not a filter of this route, which takes ${taken.join(", ")}`,
      );
    if (new Set(params.getAll(name)).size > 1) throw new ApiError(400, `${name}: must be given once`);
  }
  return Object.fromEntries(params);
}
