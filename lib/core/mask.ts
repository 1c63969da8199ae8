import { STATUS_IN_TEXT } from "./rules/codes";

const MAX_VALUES = 200;

/** Replaces the input's own strings where the message repeats them. Field names are not values, and stay. */
export function maskEchoes(text: string, input: unknown): string {
  const echoed = stringsOf(input).filter((value) => value.length > 1 && text.includes(value));
  return echoed.sort((a, b) => b.length - a.length).reduce(maskEcho, text);
}

function maskEcho(text: string, value: string): string {
  // A common word ("not", "file") may belong to the message itself, so it is masked only if quoted or the subject.
  const isPlainWord = /^[a-z]+$/.test(value);
  const parts = text.split(value);
  return parts.reduce((masked, after, index) => {
    const before = parts[index - 1] ?? "";
    const isWhole = !/[\w</-]/.test(before.slice(-1)) && !/^[\w>/-]/.test(after);
    const isSetApart = /["'`=]$|: $/.test(before.slice(-2)) && /^(?:["'`.,]|$)/.test(after);
    const isSubject =
      /^ (?:not found|does not exist|is not|was not found)/.test(after) && /\w $/.test(before.slice(-2));
    return masked + (isWhole && (!isPlainWord || isSetApart || isSubject) ? "<value>" : value) + after;
  });
}

/** Masks the quoted parts of an error that come from the command line. */
export function maskQuotedWords(text: string, command: string): string {
  return text.replace(/(?<!\w)(['"`])([^'"`]{1,200})(['"`])/g, (quoted, open, word: string, close) =>
    command.includes(word) ? `${open}<value>${close}` : quoted,
  );
}

function stringsOf(input: unknown): string[] {
  const strings: string[] = [];
  const queue = [input];
  for (const value of queue) {
    // The error statement is one line, so it can repeat only the first line of a value.
    if (typeof value === "string") strings.push(value.slice(0, 600).trim().split("\n", 1)[0] ?? "");
    else if (typeof value === "object" && value !== null) {
      queue.push(...Object.values(value).slice(0, Math.max(0, MAX_VALUES - queue.length)));
    }
  }
  return strings;
}

const MASKS: readonly [RegExp, string][] = [
  [/\b[a-z]{2,12}:\/\/[^\s"'`<>()[\]]{0,600}[\w/=]/g, "<url>"],
  [/(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{1,64}\b/g, "<email>"],
  [/\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?/g, "<time>"],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<id>"],
  [/(?<![\w.~@/\\-])(?:[A-Z]:|[\w.~@-]{0,100})[/\\][\w.@*/\\-]*[\w*/]/g, "<path>"],
  [
    /(?<![\w.-])[\w.-]{1,100}\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|json|ya?ml|toml|md|txt|csv|pdf|html|css|sh|log)\b/g,
    "<path>",
  ],
];

/** Codes that tell one error from another: TS2322, E501, SQLSTATE 23505, -32602, exit code 2. */
const CODE = /\b(?:(?:TS|CS|E|W|F|ORA-)\d{3,5}|(?:code|errno|sqlstate|exit status):? -?\d{1,6})\b|-32\d{3}\b/;
const TOKEN_WITH_DIGIT = /(?<![\w#-])[\w#-]{0,100}\d[\w-]{0,100}(?:[.,:]\d\w{0,20}){0,6}/;
const CODE_OR_TOKEN = new RegExp(
  `(${STATUS_IN_TEXT.source}|${CODE.source})|${TOKEN_WITH_DIGIT.source}`,
  "gi",
);
/** Names that have a digit in them. */
const TERM = /^(?:[a-z]{1,12}\d|utf-?\d+|base64|sha\d+|u?int\d+|float\d+|[a-z]\d[a-z])$/i;

/** Replaces addresses, paths, times, ids and numbers. Statuses and error codes stay. */
export function maskValues(text: string): string {
  return MASKS.reduce((masked, [pattern, mask]) => masked.replace(pattern, mask), text)
    .replace(CODE_OR_TOKEN, (token, code?: string) => code ?? maskToken(token))
    .replace(/(<\w{1,5}>)(?:(?:, ?|:)<(?:n|id|path|value)>|\(<n>\))+/g, "$1");
}

function maskToken(token: string): string {
  if (TERM.test(token)) return token;
  return /^[#-]?\d[\d.,:]*(?:[a-z]{1,2})?$/i.test(token) ? "<n>" : "<id>";
}
