import { RE2JS } from "re2js";

export interface Matcher {
  test(text: string): boolean;
  /** Work for each character of the text, in the linear engine's instructions. */
  cost: number;
}

const MAX_PATTERN_LENGTH = 2_000;

/** A matcher that never backtracks; undefined if the pattern is malformed or needs lookaround or backreferences. */
export function linearMatcher(pattern: string): Matcher | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH) return undefined;
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text) => compiled.test(text), cost: compiled.programSize() };
  } catch {
    return undefined;
  }
}

/** JavaScript's own engine: the fastest and the most complete, but only for patterns that the user wrote. */
export function nativeMatcher(pattern: string): Matcher | undefined {
  for (const flags of ["u", ""]) {
    try {
      const compiled = new RegExp(pattern, flags);
      return { test: (text) => compiled.test(text), cost: 0 };
    } catch {
      // Unicode mode refuses needless escapes such as `\-`, which schemas often have.
    }
  }
  return undefined;
}

/** Spots the usual shapes: a repeated group that is itself a repeat, as in `(a+)+`, or has a choice twice. */
export function canBacktrackForever(pattern: string): boolean {
  if (pattern.length > MAX_PATTERN_LENGTH) return false;
  const atoms = pattern.replace(/\[(?:\\.|[^\]\\])*\]|\\./g, "x").replaceAll("(?:", "(");
  return /\([^()|][+*](?:[^()|][?*])*\)[+*{]|\(([^()|]+)\|\1+\??\)[+*{]/.test(atoms);
}
