/** Where a secret lies in a text, and the name that it was given there. */
export interface Span {
  start: number;
  end: number;
  name?: string;
}

/** One way to find secrets. It takes time linear in the text. */
export interface Finder {
  /** A cheap, case-insensitive test that matches whenever `find` could. Most text fails it, and is skipped. */
  prefilter: RegExp;
  find(text: string): Span[];
}

/** What a sticky pattern matches at `index`. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** A finder for the groups of `pattern`, or for its whole match if it has none. */
export function byPattern(prefilter: RegExp, pattern: RegExp, isSecret = (_value: string) => true): Finder {
  const everyMatch = new RegExp(pattern, `${pattern.flags}dg`);
  const find = (text: string): Span[] =>
    [...text.matchAll(everyMatch)]
      .flatMap(({ indices }) => (indices!.length > 1 ? indices!.slice(1) : indices!.slice()))
      .flatMap((range) =>
        range && isSecret(text.slice(...range)) ? { start: range[0], end: range[1] } : [],
      );
  return { prefilter, find };
}

/** A pattern for any one of the words in `list`, whole. */
export function oneOf(list: string, flags = ""): RegExp {
  return new RegExp(`^(?:${list.trim().split(/\s+/).join("|")})$`, flags);
}
