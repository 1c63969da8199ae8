/** `setTimeout` fires at once above this. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** The wait after `failures` failures in a row: doubling, and jittered within its upper half. */
export function backoffMs(failures: number, firstMs: number, maxMs: number, random: number): number {
  return Math.round((Math.min(firstMs * 2 ** (failures - 1), maxMs) * (1 + random)) / 2);
}

/** The wait that a `Retry-After` header asks for, given as seconds or as an HTTP date. */
export function retryAfterMs(header: string | null | undefined, now: number): number | undefined {
  const text = header?.trim() ?? "";
  // Numbers first, because `Date.parse` reads "120" as a year.
  if (/^\d+(\.\d+)?$/.test(text)) return Math.min(Math.round(Number(text) * 1000), MAX_TIMER_MS);
  const date = /^[a-z]{3}/i.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(date) ? undefined : Math.min(Math.max(date - now, 0), MAX_TIMER_MS);
}
