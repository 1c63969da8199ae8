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

const SECRET_KEY =
  /(passw(or)?d|passphrase|secret|(api|access|private|secret|signing)key|(access|auth|api|refresh|bearer|session|id|bot)token|^token|^authorization|^(set)?cookie|credentials?)$/;

const SECRET_NAME =
  "(?:passw(?:or)?d|passphrase|secret|(?:api|access|private|secret)[_-]?key|(?:access|auth|api|refresh|session|bot|github|gh|npm)[_-]?token)";

/** Each pattern runs in linear time. Its first group, if it has one, is context that is kept. */
const SECRET_PATTERNS: readonly RegExp[] = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?/g,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)/g,
  /\b((?:Bearer|Basic) )(?=[\w.~+/-]{0,200}[\d=])[\w.~+/-]{12,}=*/g,
  /\b(?:sk|rk|pk)[-_](?=[\w-]{0,100}\d)[\w-]{16,}/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_(?=[A-Za-z0-9]{30})|whsec_|hf_(?=[A-Za-z0-9]{30})|AIza)[\w+/=-]{16,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
  /([?&](?:token|key|sig|signature|x-amz-signature)=)[^\s&"']{8,}/gi,
  new RegExp(`(${SECRET_NAME}\\\\?["']?\\s{0,3}[:=]\\s{0,3}\\\\?["'])[^"'\\\\\\n]{4,}`, "gi"),
  new RegExp(`(${SECRET_NAME}=)[^\\s"'&;,\\\\]{4,}`, "gi"),
  new RegExp(`(${SECRET_NAME}: )(?=[\\w+/.-]{0,200}\\d)[\\w+/.=-]{6,}`, "gi"),
];

const normalizeKey = (key: string): string => key.toLowerCase().replace(/[_-]/g, "");

export function createRedactor({ patterns = [], keys = [] }: RedactionOptions = {}): Redactor {
  const extraPatterns = patterns.map(
    (pattern) => new RegExp(pattern, `${pattern.flags.replace(/[gy]/g, "")}g`),
  );
  const extraKeys = new Set(keys.map(normalizeKey));
  return {
    text(text) {
      let clean = text;
      for (const pattern of SECRET_PATTERNS) clean = clean.replace(pattern, keepContext);
      for (const pattern of extraPatterns) clean = clean.replace(pattern, REDACTED);
      return clean;
    },
    isSecretKey(key) {
      const name = normalizeKey(key);
      return SECRET_KEY.test(name) || extraKeys.has(name);
    },
  };
}

function keepContext(_match: string, context: unknown): string {
  return typeof context === "string" ? context + REDACTED : REDACTED;
}

export const defaultRedactor = createRedactor();
