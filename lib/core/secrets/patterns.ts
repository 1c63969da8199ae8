import { byPattern, type Finder } from "./finder";
import { isPlaceholder, looksLikePassword, looksRandom } from "./values";

const isNotPlaceholder = (value: string): boolean => !isPlaceholder(value);
const isRandom = (length: number) => (value: string) => looksRandom(value, length);

/** The prefixes that vendors give their keys. What follows must look random, so `sk-1234-fix-login` is a branch. */
const VENDOR_PREFIX = `
  sk- sk_ rk_ rk- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- xapp- npm_ pypi- whsec_ tfk_
  hf_ gsk_ xai- pplx- r8_ tvly- lsv2_ pcsk_ nvapi- sume_ shpat_ shpss_ shpca_ dop_v1_ doo_v1_ dckr_pat_
  lin_api_ ntn_ sbp_ sb_secret_ glsa_ glc_ sntrys_ sntryu_ figd_ xkeysib- GOCSPX- PMAK- NRAK- sq0atp- sq0csp-
  pscale_pw_ pscale_tkn_ tskey- AGE-SECRET-KEY- ATATT AIza xox[abeprs]- ya29\\. hv[sb]\\. SG\\. dp\\.(?:pt|st)\\.`
  .trim()
  .replace(/\s+/g, "|");

/** Prefixes that only keys have, so what follows need not look random. */
const SURE_PREFIX =
  "sk-ant-|sk-proj-|[sr]k_live_|[sr]k_test_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|whsec_|tfk_";

const IN_URL = "[^\\s\"'`<>\\\\]";
const IN_SEGMENT = "[^\\s\"'`<>\\\\/?#]";

const KEYS: Finder[] = [
  byPattern(
    /-----BEGIN/,
    /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!----)){0,16000}(?:-----END [A-Z\d ]{0,40}-----)?/,
  ),
  byPattern(/Private-Lines/, /Private-Lines: \d+((?:(?:\r?\n|\\n)[A-Za-z\d+/=]{20,}){1,200})/),
  byPattern(
    /sk-|k_live|k_test|gh._|pat[_-]|xox|whsec_|tfk_/,
    new RegExp(`(?<![A-Za-z\\d])(?:${SURE_PREFIX})[\\w+/=-]{16,}`),
  ),
  byPattern(
    new RegExp(`[-_.](?=[\\w+=-]{16})(?<=${VENDOR_PREFIX})|AIza|ATATT`),
    new RegExp(`(?<=^|[^A-Za-z\\d]|\\\\[nt])(?:${VENDOR_PREFIX})[\\w+=-]{16,}(?:\\.[\\w-]{16,}){0,3}`),
    isRandom(14),
  ),
  byPattern(/dapi|key-/, /\b(?:dapi|key-)[\da-f]{32}\b/),
  byPattern(/eyJ/, /(?<=^|[^\w-]|\\[nt])eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*){1,3}/),
  // An AWS key id is no secret, but a file of credentials may hold the secret beside it with no name.
  byPattern(/A[KS]IA/, /\bA[KS]IA[A-Z\d]{16}\b[\s,:;"'\\]{1,10}([A-Za-z\d/+]{40})(?![\w/+])/),
  byPattern(/:AA/, /\d{8,12}:(AA[\w-]{30,})/),
  byPattern(
    /bearer /,
    /\bBearer ([\w.~+/-]{8,}=*)/i,
    (value) => looksRandom(value, 6) || /\d.*\d/.test(value),
  ),
  byPattern(
    /basic /,
    /\bBasic ([A-Za-z\d+/]{12,}=*)/,
    (value) => looksRandom(value, 12) || value.endsWith("="),
  ),
];

const ADDRESSES: Finder[] = [
  // A password may hold any character, but digits and a slash after the colon are a port and a path.
  byPattern(
    /:\/\//,
    /:\/\/[^\s:/"'?#]{0,200}:(?!\d+[/?#])([^\s"'`\\]{1,500}?)@(?=[\w[$%{<])(?![^\s/@"',;]{0,200}@|\w{1,20}\/[^\s/@"',;]{1,200}@)/,
    isNotPlaceholder,
  ),
  byPattern(
    /:\/\//,
    new RegExp(`https?://([\\w.~%+=!$*-]{1,500})(?::${IN_SEGMENT}{0,20})?@`),
    (user) => looksLikePassword(user) || (user.length >= 20 && !user.includes("%40")),
  ),
  byPattern(/@tcp\(|@unix\(/, /(?<=\w):([^\s:"'`]{1,200})@(?:tcp|unix)\(/, isNotPlaceholder),
  byPattern(
    /@[\w.-]{1,100}:\d/,
    /(?<=(?:^|[\s"'=])\w{1,60}):([^\s:/"'`@]{4,200})@[\w.-]{1,100}:\d{2,5}\b/,
    isNotPlaceholder,
  ),
  byPattern(
    /webhook/,
    /webhook(?:_?ur[il])?\\?["']? ?[:=] ?(?:\\?["'])?https?:\/\/[^\s"'\\]{1,300}\/([\w-]{16,})/i,
    isRandom(14),
  ),
  byPattern(/oracle:/, /oracle:\w{1,10}:\w{1,100}\/([^\s@]{1,200})@/, isNotPlaceholder),
  byPattern(/hooks\.slack/, /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/-]+)/),
  byPattern(/\.infura\.io|\.alchemy\.com/, /\.(?:infura\.io|alchemy\.com)\/v\d\/([\w-]{20,})/),
  byPattern(
    /[?&](?:key|sig|code|appid|session|x-)/,
    /[?&](?:key|sig|signature|x-\w{1,10}-signature|appid|session)=([\w%+/=.~-]{8,})/i,
    isRandom(8),
  ),
  byPattern(/[?&]code=/, /[?&]code=([\w%+/=.~-]{20,})/, isRandom(14)),
];

const WEBHOOK_URL = new RegExp(`://${IN_URL}+`, "g");
const WEBHOOK_PART = /(?<![a-z])(?:web)?hooks?(?:b2)?[./]|\/trigger\//i;

/** Whoever knows a webhook's address can post to it, so the random parts of its path are a secret. */
const webhooks: Finder = {
  prefilter: /hook|\/trigger\//,
  find: (text) =>
    [...text.matchAll(WEBHOOK_URL)].flatMap(({ 0: url, index }) => {
      const from = url.search(WEBHOOK_PART);
      if (from < 0) return [];
      return [...url.matchAll(/(?<=\/)[\w@-]{6,}(?![\w@-]|\.\w)/g)]
        .filter((segment) => segment.index > from && looksRandom(segment[0], 6))
        .map((segment) => ({ start: index + segment.index, end: index + segment.index + segment[0].length }));
    }),
};

const QUOTED = `(?:\\\\?'((?:[^'\\\\\\n]|''){1,500})|\\\\?"([^"\\\\\\n]{1,500}))`;

const STATEMENTS: Finder[] = [
  byPattern(/password\(/, new RegExp(`\\bPASSWORD\\(${QUOTED}`), isNotPlaceholder),
  byPattern(
    /SecureString/,
    new RegExp(`ConvertTo-SecureString (?:-String )?${QUOTED}`, "i"),
    isNotPlaceholder,
  ),
  byPattern(/<<</, /(?:-stdin|--with-token) <<< ?(?:\\?["'])?([^\s"'\\]{4,500})/, isNotPlaceholder),
  byPattern(
    /jwt\./,
    new RegExp(`\\bjwt\\.(?:sign|verify|encode|decode)\\([^\\n()]{1,200}?, ?${QUOTED}\\\\?["'][,)]`),
    isNotPlaceholder,
  ),
  // A line of .pgpass.
  byPattern(
    /:5432:/,
    /(?<=^|\s|\\n|["'])[\w.*-]{1,100}:5432:[\w*-]{1,64}:[\w*-]{1,64}:([^\s"'\\]{1,200})/,
    isNotPlaceholder,
  ),
  byPattern(/response=/, /\bnonce=[^\n]{1,300}?response=\\?"(\w{8,200})/),
  // A user's name and password, as two arguments.
  byPattern(
    /auth|login/,
    new RegExp(`(?:[aA]uth|\\.login|\\.authenticate) ?=? ?\\([^,()\\n]{1,100}, ?${QUOTED}\\\\?["']\\)`),
    isNotPlaceholder,
  ),
  // The value comes before its name.
  byPattern(
    /value\\?["']/,
    new RegExp(
      `value\\\\?["']: ?${QUOTED}\\\\?["'],\\s{0,40}\\\\?["'](?:name|key)\\\\?["']: ?\\\\?["']\\w{0,60}(?:PASS(?:WORD)?|SECRET|TOKEN|_KEY)\\\\?["']`,
    ),
    isNotPlaceholder,
  ),
  byPattern(
    /identified /,
    new RegExp(`\\bIDENTIFIED (?:WITH \\S{1,40} )?(?:BY|AS) (?:PASSWORD )?${QUOTED}`, "i"),
    isNotPlaceholder,
  ),
  byPattern(
    /identified by /,
    /\b(?:IDENTIFIED BY|(?<=\buser \S{1,60} )identified by) (?!PASSWORD|RANDOM)([\w#$!@%-]{1,200})/,
    isNotPlaceholder,
  ),
  byPattern(
    /set password/,
    new RegExp(`\\bSET PASSWORD FOR \\S{1,200} ?= ?${QUOTED}`, "i"),
    isNotPlaceholder,
  ),
  // A password that is piped to a program.
  byPattern(
    /-stdin|sudo -S|chpasswd|--with-token/,
    /\b(?:echo|printf) (?:-n |'%s' )?(?:\\?["'])?(?:\w{1,30}:)?([^\n"'|]{1,200}?)(?:\\?["'])? ?\|[^\n|]{0,200}?(?:-stdin|sudo -S|chpasswd|--with-token)/,
    isNotPlaceholder,
  ),
  byPattern(
    /password/,
    /\blogin \S{1,200}(?:\s|\\n){1,10}password ([^\s"'\\]{4,})(?=\s*$|["'\n\\]| (?:machine|account) )/,
    isNotPlaceholder,
  ),
];

/** Secrets that are known by their own shape, or by a fixed phrase around them. */
export const PATTERN_FINDERS: readonly Finder[] = [...KEYS, ...ADDRESSES, webhooks, ...STATEMENTS];
