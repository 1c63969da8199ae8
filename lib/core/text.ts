/** Text that any database and the Messages API accept: no NUL and no lone surrogate. */
export function wellFormed(text: string): string {
  return text.isWellFormed() && !text.includes("\0") ? text : text.toWellFormed().replaceAll("\0", "\uFFFD");
}

/** At most `limit` code points, the last being an ellipsis if any were lost. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  let end = 0;
  let lastStart = 0;
  for (let points = 0; points < limit && end < text.length; points++) {
    lastStart = end;
    end += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
  }
  return end === text.length ? text : `${text.slice(0, lastStart)}…`;
}

/** `1 call`, `2,000 calls`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
}
