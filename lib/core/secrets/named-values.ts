import { matchAt, type Finder, type Span } from "./finder";
import { certaintyOf, isVariableName, MAX_NAME_LENGTH, NAME_PREFILTER, type Certainty } from "./names";
import { readValue, type Value } from "./read-value";
import { isPath, isSecretValue, looksLikePassword, looksRandom } from "./values";

const NAME_START = new RegExp(`(?<=(?<![\\w.-])(\\\\[nrt])?([\\w.-]{0,${MAX_NAME_LENGTH}}))`, "y");
const NAME_END = /[\w-]*(?:\.[\w-]+)*/y;
/** "API key" and "access token" are one name in a sentence. */
const KIND_BEFORE = /(?<=\b((?:api|access|secret|private|license|auth|bearer|refresh|seed|recovery) ))/iy;

const QUOTE = "(?:\\\\{0,7}[\"'`]|&quot;)";
const GAP = "[ \\t]{0,40}";
const BREAK = "(?:\\s|\\\\[nr]){0,60}";
const sticky = (source: string, flags = "") => new RegExp(source, `${flags}y`);

/**
 * What separates a name from its value: `=`, a colon, a flag's space, or only prose. The later in this list,
 * the more the value must look like a secret.
 */
type SeparatorKind = "assigned" | "labelled" | "argument" | "beside";

const SEPARATORS: readonly [SeparatorKind, RegExp][] = [
  // A fallback for a variable that is not set, a Terraform default, and a property list.
  [
    "assigned",
    sticky(
      `(?:${QUOTE}[)\\]])? (?:\\|\\||\\?\\?|or) (?=${QUOTE})|${QUOTE} \\{[^{}]{0,200}?default ?= ?|</key>${BREAK}<string>`,
    ),
  ],
  // A value that is the only word of the next line, or that SQL hashes.
  [
    "assigned",
    sticky(
      `:(?:\\r?\\n|\\\\n)[ \\t]{1,40}(?=[^\\s:#-][^\\s:]{5,200}(?:$|\\r|\\n|\\\\n))| ?= ?(?:crypt|md5|sha\\d?)\\((?=${QUOTE})`,
      "i",
    ),
  ],
  // {"name": "DB_PASSWORD", "value": S}, and the same in YAML, XML and command lines.
  [
    "assigned",
    sticky(
      `(?:${QUOTE})?(?:</\\w{1,20}>)?,?${BREAK}(?:${QUOTE})?(?:(?:Parameter)?value(?:${QUOTE})?${GAP}[:=]|<value>|--(?:value|body)[ =])${GAP}`,
      "i",
    ),
  ],
  [
    "assigned",
    sticky(
      `(?:${QUOTE})?(?:\\]|\\[\\d\\]|%5[Dd]|(?:\\x1b|\\\\u001b)\\[\\d{0,3}m)?(?:\\??: [\\w[\\]|]{1,30}(?: \\| \\w{1,10})? (?==))?${GAP}(?:=>|[:?!=]?==?|%3[Dd]|%22%3[Aa]%22)${GAP}`,
    ),
  ],
  ["assigned", sticky(`${QUOTE}\\]?${GAP}:${BREAK}`)],
  ["assigned", sticky(`(?<=<[\\w.:-]{1,${MAX_NAME_LENGTH}})(?: [^<>\\n]{1,100})?>(?:<!\\[CDATA\\[)?`)],
  ["assigned", sticky(`(?<=(?:key|name)=${QUOTE}[\\w.:-]{1,${MAX_NAME_LENGTH}})${QUOTE}>`)],
  ["labelled", sticky(`\\*{0,2}${GAP}:(?!:|//)\\*{0,2}${GAP}`)],
  ["beside", sticky(`(?:${QUOTE}${GAP},${GAP}|\\(${GAP})(?=${QUOTE})`)],
  [
    "beside",
    sticky(
      "(?: (?:is|was|to)\\b:?| (?:provided|given|used|for (?:user )?\\S{1,60}):| \\|)?(?:[ \\t]|\\\\t){1,40}",
    ),
  ],
];

/** What may stand before a name at the start of a line: indentation, a list's dash, a line number, a comment sign. */
const AT_LINE_START = /(?<=(?:^|\n|\\n|["'`{,])[ \t\d→|>#*+-]{0,60}(?:export |set |ENV |ARG )?)/y;
/** Words after which a setting's name and value are separated by a space. */
const AFTER_SETTER = /(?<=(?:\b(?:ENV|setenv|setx|set(?: -\w{1,3})?|config(?: --\w{1,10})?) ))/y;
const IN_SQL = /(?<=\b(?:with|encrypted|login|(?:user|role) \S{1,60}) )/iy;

/** Finds a name that means a secret, then any separator and quoting, then a value. */
export const namedValues: Finder = { prefilter: NAME_PREFILTER, find };

function find(text: string): Span[] {
  const candidates = new RegExp(NAME_PREFILTER, "gi");
  const spans: Span[] = [];
  for (let hit; (hit = candidates.exec(text));) {
    const end = hit.index + matchAt(NAME_END, text, hit.index)![0].length;
    candidates.lastIndex = Math.max(end, hit.index + 1);
    const lead = matchAt(NAME_START, text, hit.index)?.[2];
    if (lead === undefined || end - hit.index > MAX_NAME_LENGTH) continue;
    const start = hit.index - lead.length;
    // In JSON-escaped text, the `n` of `\n` is not part of the name that follows it.
    const name = text.slice(
      text[start - 1] === "\\" && /^[nrt]./.test(lead + hit[0]) && lead ? start + 1 : start,
      end,
    );
    const certainty = certaintyOf((matchAt(KIND_BEFORE, text, start)?.[1] ?? "") + name);
    const value = certainty && valueOf(text, { name, start: end - name.length, end, certainty });
    if (!value) continue;
    spans.push({ start: value.start, end: value.end, name });
    candidates.lastIndex = Math.max(value.end, candidates.lastIndex);
  }
  return spans;
}

interface SecretName {
  name: string;
  start: number;
  end: number;
  certainty: Certainty;
}

function valueOf(text: string, named: SecretName): Span | undefined {
  const { name, start, end } = named;
  for (const [listedKind, pattern] of SEPARATORS) {
    const separator = matchAt(pattern, text, end)?.[0];
    if (separator === undefined) continue;
    const kind = listedKind === "beside" && takesArgument(text, named, separator) ? "argument" : listedKind;
    const isSetting = isVariableName(name) || matchAt(AT_LINE_START, text, start) !== null;
    const isHeader = /(?:authorization|cookie)$/i.test(name) && kind === "labelled";
    const value = readValue(text, end + separator.length, {
      before: /[^=]>$|CDATA\[$/.test(` ${separator}`) ? "<" : text[start - 1],
      toLineEnd:
        isHeader || (isSetting && (kind === "labelled" || (kind === "assigned" && separator.endsWith(" ")))),
    });
    if (!value) return undefined;
    const isProse = kind === "beside" || (kind === "labelled" && !isSetting);
    return isSecret(text, named, value, isProse ? "beside" : kind) ? value.whole() : undefined;
  }
  return undefined;
}

function takesArgument(text: string, { name, start, end }: SecretName, separator: string): boolean {
  if (/^--?[a-z]/i.test(name))
    return (
      !/^--(?:no|ask|prompt|with|use|show)-|^ (?:is|was|to)\b/.test(name + separator) &&
      !/^ (?:is|was|to)\b/.test(separator)
    );
  if (separator.trim() !== "") return false;
  if (name === "PASSWORD" || (name === "password" && matchAt(IN_SQL, text, start)))
    return text.startsWith("'", end + 1) || text.startsWith("\\'", end + 1);
  return (
    /^(?:requirepass|masterauth)$/.test(name) ||
    (matchAt(AFTER_SETTER, text, start) !== null && /[_.]/.test(name))
  );
}

/** Words of a validator's message or of documentation, as in `password: must be longer`. */
const PROSE =
  /^(?:an?|the|your|no|this|optional|field|value|string|input|please|use|set)\s|\b(?:must|should|is|are|was|has|not|cannot|can't|too|required|invalid|expected|missing|expired|incorrect|denied|failed|wrong|unauthorized|forbidden|error|option|flag|argument|or|and|for)\b/i;
const TYPE_OR_KEYWORD =
  /^(?:str|string|bytes|int|number|bool|boolean|any|unknown|object|text|varchar|await|new|async|function|lambda|yield|typeof)(?![\w-]|[^\s\w,;)[<|(?]\S)/i;
/** A call, an index or a member of something, as opposed to a literal. */
const EXPRESSION =
  /^(?:[!&*]?[A-Za-z_$][A-Za-z_$.:?>-]*(?:64|32|256)?(?:[A-Za-z_.]*)(?:[([<{](?:$|["'`\\]|.*[)\]>}]|[A-Za-z_.]+(?:$|: )))|(?:self|this|process|import|os|config|conf|cfg|args|req|request|env|settings|options|opts|var|local|secrets|props|params|data|user|ctx|headers)\??\.[A-Za-z_])/;

function isSecret(text: string, named: SecretName, value: Value, kind: SeparatorKind): boolean {
  const { name, certainty } = named;
  const { text: content, isQuoted } = value;
  if (!isSecretValue(certainty, content) || isLookalike(text, named, content)) return false;
  const isCompared = text.slice(named.start, value.start).trimEnd().endsWith("==");
  const isOwnName = /^[a-z]/.test(name) && kind === "assigned" && name.split(".").at(-1) === content;
  if (!isQuoted && (isCompared || isCode(content, text[value.end], isOwnName))) return false;
  const isSentence = !isQuoted && /^[A-Za-z]+ /.test(content);
  if (isSentence && certainty !== "certain" && !/cookie/i.test(name)) return false;
  if (kind === "beside") return isSecretInProse(text, named, value);
  if (isQuoted) return true;
  const isOtherArgument = content.startsWith("-") || isPath(content) || /^[A-Z_]+$/.test(content);
  if (kind === "argument" && isOtherArgument) return false;
  const isProse =
    PROSE.test(content) && (kind !== "assigned" || content.includes(" ")) && !/^\S*[-_]\S*$/.test(content);
  return !isProse || looksLikePassword(firstWordOf(content));
}

/** Names that only look like a secret's: `--- PASS: TestX`, the shell's `PWD=/home`, `/etc/passwd: …`, a key's file. */
function isLookalike(text: string, { name, start, end }: SecretName, content: string): boolean {
  return (
    (/^(?:PASS|Pass)$/.test(name) && text[end] !== "=") ||
    (/^pwd$/i.test(name) && /^(?:\/|[A-Z]:)/.test(content)) ||
    (text[start - 1] === "/" && text[end] === ":") ||
    (/key$/i.test(name) && isPath(content))
  );
}

/** With nothing like `=` after the name, the value itself must look like a secret. */
function isSecretInProse(text: string, { name, certainty }: SecretName, value: Value): boolean {
  const word = firstWordOf(value.text);
  if (certainty !== "certain")
    return looksRandom(word, 16) || (/cookie/i.test(name) && /^[\w.-]+=\S/.test(word));
  // `define("DB_PASSWORD", "words")`, but not `["DB_PASSWORD", "DB_USER"]`.
  if (value.isQuoted && isVariableName(name) && /[a-z]/.test(value.text))
    return !value.text.includes(" ") && text[value.end + 1] !== ":";
  return looksLikePassword(word) || value.hasScheme;
}

const firstWordOf = (text: string): string => text.split(/\s/, 1)[0]!;

function isCode(value: string, after: string | undefined, isOwnName: boolean): boolean {
  if (TYPE_OR_KEYWORD.test(value) || EXPRESSION.test(value) || /^[{[(<]/.test(value))
    return !looksRandom(value.split(/[^\w]/, 2).join(" "), 12);
  // A variable that is passed on: `connect(password=password)`, `apiKey: keys.apiKey`.
  const isIdentifier = /^[A-Za-z_$][A-Za-z_$.?]*!?$/.test(value) && certaintyOf(value) !== undefined;
  const isMember = /^[a-z]\w*\.[a-z]+[A-Z_]\w*$/.test(value);
  return isIdentifier && (isMember || isOwnName || /[,;)]/.test(after ?? ""));
}
