/** Like `Promise.all` over `map`, with at most `limit` under way at once. */
export function mapLimited<Item, Result>(
  items: readonly Item[],
  limit: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  if (items.length <= limit) return Promise.all(items.map(work));
  const results = new Array<Result>(items.length);
  const remaining = items.entries();
  const worker = async () => {
    for (const [index, item] of remaining) results[index] = await work(item);
  };
  return Promise.all(Array.from({ length: limit }, worker)).then(() => results);
}
