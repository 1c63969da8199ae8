export const REDACTED = "[redacted]";

export interface RedactionOptions {
  /** Every match is removed, from any recorded text and from error text for the model. */
  patterns?: readonly RegExp[];
  /** Values under these keys are removed. Letter case, `_` and `-` are ignored. */
  keys?: readonly string[];
}

export interface Redactor {
  text(text: string): string;
  isSecretKey(key: string): boolean;
}

/** Tested on a key in lower case without separators. A page token or a token count is no secret. */
const SECRET_KEY =
  /(passw(or)?d|passphrase|secret|(api|access|private|secret|signing|encryption|account|subscription)key|(access|auth|api|refresh|bearer|session|security|^id|bot|github|gitlab|slack|npm|private)token|^token|^jwt|^(proxy)?authorization|^(set)?cookies?|credentials?|connectionstring)$/;

const SECRET_NAME =
  "(?:passw(?:or)?d|passphrase|secret|(?:api|access|private|secret|signing|account)[_-]?key|(?:access|auth|api|refresh|session|security|bot|github|gitlab|gh|slack|npm|private)[_-]?token|(?<![\\w-])token|toolfault_(?:key|admin_token))";

/**
 * Each pattern runs in linear time. Its first group, if it has one, is context that is kept.
 * Every match holds the clue, which is much quicker to look for. A clue ends in one of the `CLUE_ENDS` for its flags.
 */
const SECRETS: readonly [clue: RegExp, ...patterns: RegExp[]][] = [
  [
    /-----B/,
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!----)){0,16000}(?:-----END [A-Z ]{0,40}-----)?/g,
  ],
  [/:\/\//, /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)/g],
  [
    /authorization\\?["']?\s{0,3}[:=]/i,
    /(\bauthorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:Bearer|Basic|Token|Bot) )[\w.~+/-]{4,}=*/gi,
  ],
  [/B(?=earer |asic )/, /\b((?:Bearer|Basic) )(?=[\w.~+/-]{0,200}[\d=])[\w.~+/-]{12,}=*/g],
  [/cookie:/i, /(\b(?:set-)?cookie: )[\w.-]{1,100}=[^\n"'\\]+/gi],
  [
    /[sr]k[-_]/,
    /\b(?:sk-ant-|sk-proj-|[sr]k_live_|[sr]k_test_)[\w-]{8,}/g,
    /\b(?:sk|rk)[-_](?=[\w-]{0,100}\d)[\w-]{16,}/g,
  ],
  [
    /gh[pousr]_|_pat_|glpat-|xox.-|xapp-|npm_|whsec_|tfk_|hf_|AI(?=za)|ya29\.|sume_/,
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|npm_(?=[A-Za-z0-9]{30})|whsec_|tfk_|hf_(?=[A-Za-z0-9]{30})|AIza|ya29\.|sume_(?:live|test)_)[\w+/=-]{16,}/g,
  ],
  [/A[KS]I/, /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  [/eyJ/, /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g],
  [/hooks\./, /(hooks\.slack\.com\/services\/)[\w/]+/g],
  [/key=|sig=|ture=/i, /([?&](?:key|sig|signature|x-amz-signature)=)[^\s&"'\\]{8,}/gi],
  [
    /(?:passw(?:or)?d|passphrase|secret|key|token|pwd)\\?["']?\s{0,3}[:=]/i,
    new RegExp(`(${SECRET_NAME}\\\\?["']?\\s{0,3}[:=]\\s{0,3}\\\\?["'])[^"'\\\\\\n]{4,}`, "gi"),
    new RegExp(`((?:${SECRET_NAME}|;\\s?pwd)=)[^\\s"'&;,\\\\]{4,}`, "gi"),
    new RegExp(`(${SECRET_NAME}: )(?=[\\w+/.-]{0,200}\\d)[\\w+/.=-]{6,}`, "gi"),
  ],
  [/--(?=password|token|api-key)/, /(--(?:password|token|api-key) )(?!-)[^\s"'\\]{4,}/g],
];

const CLUE_ENDS = { "": "[-_./BIJ]", i: "[:=]" };

/** All of the clues at once. Ordinary text is skimmed for their last characters, which are rare. */
const ANY_CLUE = Object.entries(CLUE_ENDS).map(([flags, ends]) => {
  const clues = SECRETS.flatMap(([clue]) => (clue.flags === flags ? clue.source : []));
  return new RegExp(`${ends}(?<=${clues.join("|")})`, flags);
});
const SHORTEST_SECRET = 6;
const REMEMBERED_KEYS = 1_000;

const normalizeKey = (key: string): string => key.toLowerCase().replace(/[_\-. ]/g, "");

export function createRedactor({ patterns = [], keys = [] }: RedactionOptions = {}): Redactor {
  const extraPatterns = patterns.map(
    (pattern) => new RegExp(pattern, `${pattern.flags.replace(/[gy]/g, "")}g`),
  );
  const keyPatterns = keys.map(assignmentTo);
  const extraKeys = new Set(keys.map(normalizeKey));
  const verdicts = new Map<string, boolean>();
  return {
    text(text) {
      let clean = text;
      if (text.length >= SHORTEST_SECRET && ANY_CLUE.some((clues) => clues.test(text))) {
        for (const [clue, ...patterns] of SECRETS)
          if (clue.test(clean)) for (const pattern of patterns) clean = clean.replace(pattern, keepContext);
      }
      for (const pattern of keyPatterns) clean = clean.replace(pattern, keepContext);
      for (const pattern of extraPatterns) clean = clean.replace(pattern, (match) => match && REDACTED);
      return clean;
    },
    isSecretKey(key) {
      let verdict = verdicts.get(key);
      if (verdict === undefined) {
        const name = normalizeKey(key);
        verdict = SECRET_KEY.test(name) || extraKeys.has(name);
        if (verdicts.size < REMEMBERED_KEYS && key.length < 100) verdicts.set(key, verdict);
      }
      return verdict;
    },
  };
}

/** Finds `key=value` and `"key": "value"` in text, such as JSON that was sent as a string. */
function assignmentTo(key: string): RegExp {
  const name = [...normalizeKey(key)]
    .map((letter) => letter.replace(/[$()*+?[\\\]^{|}]/, "\\$&"))
    .join("[_-]?");
  const quoted = `(?<=["'])[^"'\\\\\\n]+`;
  return new RegExp(
    `(\\b${name}\\\\?["']?\\s{0,3}[:=]\\s{0,3}(?:\\\\?["'])?)(?:${quoted}|[^\\s"'&;,}\\\\]+)`,
    "gi",
  );
}

function keepContext(_match: string, context: unknown): string {
  return typeof context === "string" ? context + REDACTED : REDACTED;
}

export const defaultRedactor = createRedactor();
