import { setImmediate as letOthersRun } from "node:timers/promises";

const SLICE_MS = 0.5;

/** `map`, with pauses, so that a large batch holds up neither other requests nor an open transaction's next statement. */
export async function mapInSlices<Item, Result>(
  items: readonly Item[],
  map: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let pauseAt = performance.now() + SLICE_MS;
  for (const item of items) {
    results.push(map(item));
    if (performance.now() < pauseAt) continue;
    await letOthersRun();
    pauseAt = performance.now() + SLICE_MS;
  }
  return results;
}
