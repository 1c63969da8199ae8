import { matchAt, type Span } from "./finder";

/** The value that follows a name in text. */
export interface Value extends Span {
  /** The start of the value, enough to decide on. Reading it all each time would make the search quadratic. */
  text: string;
  isQuoted: boolean;
  /** It follows a scheme such as `Bearer`, which is no part of it. */
  hasScheme: boolean;
  whole(): Span;
}

interface ValueContext {
  /** The character before the name. */
  before: string | undefined;
  /** An unquoted value may hold spaces, as in YAML or a header. */
  toLineEnd: boolean;
}

const SAMPLE_LENGTH = 200;

/** An opening quote, with the backslashes of the JSON strings that it lies in, and what may wrap it: `["`, `b'`, `Secret("`. */
const OPENING_QUOTE = /(?:\[ ?|[bfru$@N]|Secret\w{0,10}\()?(\\{0,7})("""|'''|["'`]|&quot;)/y;
const SCHEME = /(?:Bearer|Basic|Token|Bot|Digest|Api-?Key|Key|OAuth|Negotiate|NTLM|SSWS|Splunk) +(?=\S)/iy;
const YAML_BLOCK = /[|>][-+]?[ \t]*(?:\r?\n|\\n)([ \t]+)/y;

/** What ends an unquoted value. A quote or a comma inside a word is part of a password. */
const END_OF_LINE =
  /[\r\n]|\\+[nr"']|["'`](?![A-Za-z\d])|[ \t]#|[,;] |[,;]?$|[,;](?=[\r\n])|, ?(?=[\w-]+:)| \}/gm;
const END_OF_WORD =
  /\s|\\+[nrt"']|["'`](?![A-Za-z\d])|<\/|\]\]>|%2[26]|&&|[;&,](?=[\w .-]{1,40}=)|[,;:)\]}.]{1,4}(?=[\s"']|\\[n"]|$)/g;
const END_OF_PARAMETER = /[\s&#"'`<>)\\]/g;
const END_OF_OPTION = /[;\r\n"'`\\]/g;
const END_OF_ELEMENT = /<\/|\]\]>|[\r\n]/g;

export function readValue(
  text: string,
  from: number,
  { before, toLineEnd }: ValueContext,
): Value | undefined {
  const quote = matchAt(OPENING_QUOTE, text, from);
  const block = toLineEnd ? matchAt(YAML_BLOCK, text, from) : null;
  const opened = from + ((quote ?? block)?.[0].length ?? 0);
  const scheme = matchAt(SCHEME, text, opened)?.[0] ?? "";
  const start = opened + scheme.length;
  const isCookieList = toLineEnd && matchAt(/[\w.-]{1,100}=/y, text, start) !== null;

  const endWithin = (length: number): number => {
    const rest = text.slice(start, start + length);
    if (quote) return start + lengthInQuotes(rest, quote[2]!, quote[1]!.length);
    if (block)
      return start + lengthUntil(new RegExp(`(?:\\n|\\\\n)(?![ \\t]{${block[1]!.length}})`, "g"), rest);
    return (
      start + lengthUntil(isCookieList ? /[\r\n']|\\+[nr"]|(?<!=)"(?!;)/g : endFor(before, toLineEnd), rest)
    );
  };
  const end = endWithin(SAMPLE_LENGTH);
  if (end === start) return undefined;
  return {
    start,
    end,
    text: text.slice(start, end).trim(),
    isQuoted: quote !== null || block !== null || before === "<",
    hasScheme: scheme !== "" && /\d/.test(text.slice(start, end).split(" ", 1)[0]!),
    whole: () => ({ start, end: end - start < SAMPLE_LENGTH - 50 ? end : endWithin(text.length) }),
  };
}

function endFor(before: string | undefined, toLineEnd: boolean): RegExp {
  if (before === "?" || before === "&") return END_OF_PARAMETER;
  if (before === ";") return END_OF_OPTION;
  if (before === "<") return END_OF_ELEMENT;
  return toLineEnd ? END_OF_LINE : END_OF_WORD;
}

function lengthUntil(end: RegExp, text: string): number {
  return matchAt(end, text, 0)?.index ?? text.length;
}

/** Each level of JSON doubles the backslashes, so their number tells the closing quote from an escaped one. */
function lengthInQuotes(text: string, quote: string, escapes: number): number {
  for (let index = 0, backslashes = 0; index < text.length; index++) {
    if (text[index] === "\n" && quote.length === 1) return index;
    if (text.startsWith(quote, index) && backslashes % (2 * escapes + 2) === escapes) return index - escapes;
    backslashes = text[index] === "\\" ? backslashes + 1 : 0;
  }
  return text.length;
}
