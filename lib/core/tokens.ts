import type { Usage } from "./event";

type TokenCounts = { [Key in keyof Usage]?: number | null };

/** Everything that the model read and wrote in one turn, or null where no usage was recorded. */
export function totalTokens(usage: TokenCounts | undefined): number | null {
  if (usage?.inputTokens == null) return null;
  return (
    usage.inputTokens +
    (usage.outputTokens ?? 0) +
    (usage.cacheReadTokens ?? 0) +
    (usage.cacheWriteTokens ?? 0)
  );
}

/** The tokens of one turn. Its calls each repeat the turn's usage, so it counts once. */
export function tokensOfTurn(calls: readonly (TokenCounts | undefined)[]): number | null {
  return calls
    .map(totalTokens)
    .reduce((most, tokens) => (tokens === null ? most : Math.max(most ?? 0, tokens)), null);
}
