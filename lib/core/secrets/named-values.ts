import { matchAt, type Finder, type Span } from "./finder";
import { certaintyOf, isVariableName, MAX_NAME_LENGTH, NAME_CLUE, type Certainty } from "./names";
import { readValue, type Value } from "./read-value";
import { isPath, isSecretValue, looksLikePassword, looksRandom } from "./values";

const NAME_START = new RegExp(`(?<=(?<![\\w.-])(\\\\[nrt])?([\\w.-]{0,${MAX_NAME_LENGTH}}))`, "y");
const NAME_END = /[\w-]*(?:\.[\w-]+)*/y;
/** "API key" and "access token" are one name in a sentence. */
const KIND_BEFORE = /(?<=\b((?:api|access|secret|private|license|auth|bearer|refresh|seed|recovery) ))/iy;

const Q = "(?:\\\\{0,7}[\"'`]|&quot;)";
const GAP = "[ \\t]{0,40}";
const BREAK = "(?:\\s|\\\\[nr]){0,60}";
const sticky = (source: string, flags = "") => new RegExp(source, `${flags}y`);

/** How a value is joined to its name. The looser the join, the more the value must look like a secret. */
type Join = "assigned" | "labelled" | "argument" | "beside";

const JOINS: readonly [Join, RegExp][] = [
  // A fallback for a variable that is not set, a Terraform default, and a property list.
  [
    "assigned",
    sticky(
      `(?:${Q}[)\\]])? (?:\\|\\||\\?\\?|or) (?=${Q})|${Q} \\{[^{}]{0,200}?default ?= ?|</key>${BREAK}<string>`,
    ),
  ],
  // A value that is the only word of the next line, or that SQL hashes.
  [
    "assigned",
    sticky(
      `:(?:\\r?\\n|\\\\n)[ \\t]{1,40}(?=[^\\s:#-][^\\s:]{5,200}(?:$|\\r|\\n|\\\\n))| ?= ?(?:crypt|md5|sha\\d?)\\((?=${Q})`,
      "i",
    ),
  ],
  // {"name": "DB_PASSWORD", "value": S}, and the same in YAML, XML and command lines.
  [
    "assigned",
    sticky(
      `(?:${Q})?(?:</\\w{1,20}>)?,?${BREAK}(?:${Q})?(?:(?:Parameter)?value(?:${Q})?${GAP}[:=]|<value>|--(?:value|body)[ =])${GAP}`,
      "i",
    ),
  ],
  [
    "assigned",
    sticky(
      `(?:${Q})?(?:\\]|\\[\\d\\]|%5[Dd]|(?:\\x1b|\\\\u001b)\\[\\d{0,3}m)?(?:\\??: [\\w[\\]|]{1,30}(?: \\| \\w{1,10})? (?==))?${GAP}(?:=>|[:?!=]?==?|%3[Dd]|%22%3[Aa]%22)${GAP}`,
    ),
  ],
  ["assigned", sticky(`${Q}\\]?${GAP}:${BREAK}`)],
  ["assigned", sticky(`(?<=<[\\w.:-]{1,${MAX_NAME_LENGTH}})(?: [^<>\\n]{1,100})?>(?:<!\\[CDATA\\[)?`)],
  ["assigned", sticky(`(?<=(?:key|name)=${Q}[\\w.:-]{1,${MAX_NAME_LENGTH}})${Q}>`)],
  ["labelled", sticky(`\\*{0,2}${GAP}:(?!:|//)\\*{0,2}${GAP}`)],
  ["beside", sticky(`(?:${Q}${GAP},${GAP}|\\(${GAP})(?=${Q})`)],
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
export const namedValues: Finder = { clue: NAME_CLUE, find };

function find(text: string): Span[] {
  const clues = new RegExp(NAME_CLUE, "gi");
  const spans: Span[] = [];
  for (let hit; (hit = clues.exec(text));) {
    const end = hit.index + matchAt(NAME_END, text, hit.index)![0].length;
    clues.lastIndex = Math.max(end, hit.index + 1);
    const lead = matchAt(NAME_START, text, hit.index)?.[2];
    if (lead === undefined || end - hit.index > MAX_NAME_LENGTH) continue;
    const start = hit.index - lead.length;
    // In escaped text, the `n` of a line break comes before the name.
    const name = text.slice(
      text[start - 1] === "\\" && /^[nrt]./.test(lead + hit[0]) && lead ? start + 1 : start,
      end,
    );
    const certainty = certaintyOf((matchAt(KIND_BEFORE, text, start)?.[1] ?? "") + name);
    const value = certainty && valueOf(text, { name, start: end - name.length, end, certainty });
    if (!value) continue;
    spans.push({ start: value.start, end: value.end, name });
    clues.lastIndex = Math.max(value.end, clues.lastIndex);
  }
  return spans;
}

interface Named {
  name: string;
  start: number;
  end: number;
  certainty: Certainty;
}

function valueOf(text: string, named: Named): Span | undefined {
  const { name, start, end } = named;
  for (const [usualJoin, pattern] of JOINS) {
    const separator = matchAt(pattern, text, end)?.[0];
    if (separator === undefined) continue;
    const join = usualJoin === "beside" && takesArgument(text, named, separator) ? "argument" : usualJoin;
    const isSetting = isVariableName(name) || matchAt(AT_LINE_START, text, start) !== null;
    const isHeader = /(?:authorization|cookie)$/i.test(name) && join === "labelled";
    const value = readValue(text, end + separator.length, {
      before: /[^=]>$|CDATA\[$/.test(` ${separator}`) ? "<" : text[start - 1],
      toLineEnd:
        isHeader || (isSetting && (join === "labelled" || (join === "assigned" && separator.endsWith(" ")))),
    });
    if (!value) return undefined;
    const isProse = join === "beside" || (join === "labelled" && !isSetting);
    return isSecret(text, named, value, isProse ? "beside" : join) ? value.whole() : undefined;
  }
  return undefined;
}

function takesArgument(text: string, { name, start, end }: Named, separator: string): boolean {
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

/** What validators and manuals say after a field's name. */
const REMARK =
  /^(?:an?|the|your|no|this|optional|field|value|string|input|please|use|set)\s|\b(?:must|should|is|are|was|has|not|cannot|can't|too|required|invalid|expected|missing|expired|incorrect|denied|failed|wrong|unauthorized|forbidden|error|option|flag|argument|or|and|for)\b/i;
const TYPE_OR_KEYWORD =
  /^(?:str|string|bytes|int|number|bool|boolean|any|unknown|object|text|varchar|await|new|async|function|lambda|yield|typeof)(?![\w-]|[^\s\w,;)[<|(?]\S)/i;
/** A call, an index or a member of something, as opposed to a literal. */
const EXPRESSION =
  /^(?:[!&*]?[A-Za-z_$][A-Za-z_$.:?>-]*(?:64|32|256)?(?:[A-Za-z_.]*)(?:[([<{](?:$|["'`\\]|.*[)\]>}]|[A-Za-z_.]+(?:$|: )))|(?:self|this|process|import|os|config|conf|cfg|args|req|request|env|settings|options|opts|var|local|secrets|props|params|data|user|ctx|headers)\??\.[A-Za-z_])/;

function isSecret(text: string, { name, start, certainty }: Named, value: Value, join: Join): boolean {
  const { text: content, isQuoted } = value;
  if (!isSecretValue(certainty, content)) return false;
  const isOwnName = /^[a-z]/.test(name) && join === "assigned" && name.split(".").at(-1) === content;
  if (
    !isQuoted &&
    (text.slice(start, value.start).trimEnd().endsWith("==") || isCode(content, text[value.end], isOwnName))
  )
    return false;
  // `--- PASS: TestX`, `/etc/passwd: …` and the shell's `PWD=/home`.
  if (/^(?:PASS|Pass)$/.test(name) && text[start + name.length] !== "=") return false;
  if (
    (/^pwd$/i.test(name) && /^(?:\/|[A-Z]:)/.test(content)) ||
    (text[start - 1] === "/" && text[start + name.length] === ":")
  )
    return false;
  if (/key$/i.test(name) && isPath(content)) return false;
  const [firstWord = ""] = content.split(/\s/, 1);
  if (certainty !== "certain" && !isQuoted && /^[A-Za-z]+ /.test(content) && !/cookie/i.test(name))
    return false;
  // `define("DB_PASSWORD", "words")`, but not `["DB_PASSWORD", "DB_USER"]`.
  if (
    join === "beside" &&
    isQuoted &&
    certainty === "certain" &&
    isVariableName(name) &&
    /[a-z]/.test(content)
  )
    return !content.includes(" ") && text[value.end + 1] !== ":";
  if (join === "beside")
    return certainty === "certain"
      ? looksLikePassword(firstWord) || value.hasScheme
      : looksRandom(firstWord, 16) || (/cookie/i.test(name) && /^[\w.-]+=\S/.test(firstWord));
  if (isQuoted) return true;
  if (join === "argument" && (content.startsWith("-") || isPath(content) || /^[A-Z_]+$/.test(content)))
    return false;
  return (
    looksLikePassword(firstWord) ||
    !(REMARK.test(content) && (join !== "assigned" || content.includes(" ")) && !/^\S*[-_]\S*$/.test(content))
  );
}

function isCode(value: string, after: string | undefined, isOwnName: boolean): boolean {
  if (TYPE_OR_KEYWORD.test(value) || EXPRESSION.test(value) || /^[{[(<]/.test(value))
    return !looksRandom(value.split(/[^\w]/, 2).join(" "), 12);
  // A variable that is passed on: `connect(password=password)`, `apiKey: keys.apiKey`.
  const isIdentifier = /^[A-Za-z_$][A-Za-z_$.?]*!?$/.test(value) && certaintyOf(value) !== undefined;
  const isMember = /^[a-z]\w*\.[a-z]+[A-Z_]\w*$/.test(value);
  return isIdentifier && (isMember || isOwnName || /[,;)]/.test(after ?? ""));
}
