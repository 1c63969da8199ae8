import { setImmediate as breathe } from "node:timers/promises";

const SLICE_MS = 1;

/** `map`, with pauses, so that a transaction that holds locks never waits long to send its next statement. */
export async function mapInSlices<Item, Result>(
  items: readonly Item[],
  map: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let pauseAt = performance.now() + SLICE_MS;
  for (const item of items) {
    results.push(map(item));
    if (performance.now() < pauseAt) continue;
    await breathe();
    pauseAt = performance.now() + SLICE_MS;
  }
  return results;
}
