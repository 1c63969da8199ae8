import { matchAt, type Finder, type Span } from "./finder";
import { isPlaceholder } from "./values";

/**
 * Programs that take a password as an unnamed argument. Each pattern is tested on two neighbouring arguments
 * joined by a space. Its capture group is the secret, and must reach the end.
 */
const PROGRAMS: readonly [program: string, ...secrets: RegExp[]][] = [
  [
    "curl",
    /^(?:-[a-zA-Z]{0,5}[uU]|--(?:proxy-)?user) [^:]*:(.+)/,
    / (?:-[uU]|--(?:proxy-)?user=)[^:]*:(.+)/,
    /^-b (\S+=.+)/,
  ],
  ["https?|xh", /^-a [^:]*:(.+)/],
  ["mysql\\w{0,10}|mariadb[\\w-]{0,10}|7z[ar]?|rar|unrar", / -p(.+)/],
  ["sshpass", /^(?:-p |\S* -p)(.+)/],
  ["(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|acr|oc|cf) login", /^-p (.+)/],
  [
    "mongo(?:sh|dump|restore|export|import)?|cqlsh|couchbase-cli|cypher-shell|beeline",
    /^(?:-p |\S* -p)(?!-)(.+)/,
  ],
  ["(?:redis|valkey)-cli", /^(?:-a|AUTH|auth) (.+)/],
  ["sqlcmd|bcp|osql|(?:un)?zip|mosquitto_[ps]ub|ipmitool", /^-P (.+)/],
  ["ldap(?:search|add|modify|delete|passwd|whoami)", /^-w (.+)/],
  ["smbclient|rpcclient", /^-U [^%]*%(.+)/],
  ["lftp", /^-u [^,]*,(.+)/],
  ["openssl", / pass:(.+)/, /^-k (.+)/],
  ["ssh-keygen", /^-[NP] (.+)/],
  ["sqlplus|expdp|impdp", / \w+\/(.+)/],
  ["htpasswd -\\w{0,4}b\\w{0,4}", /^[\w@-]+ ([^-/.].*)/],
  ["(?:gh|keyvault) secret set", /^(?:--body|-b|--value) (.+)/],
  ["net user|rabbitmqctl (?:add_user|change_password)", /^[\w.@-]+ ([^-/*].*)/],
  ["vault login", /^\S* ([^-=][^=]*)$/],
];

const PROGRAM = new RegExp(
  `(?<=^|[^\\w.-]|\\\\n)(?:${PROGRAMS.map(([program]) => `(${program.replaceAll(" ", "[\"', ]{1,4}")})`).join("|")})(?:\\.exe)?\\\\?["']?(?=[ ,])`,
  "g",
);

/** A word of a command line, or of a list of arguments as JSON or Python prints it. */
const WORD =
  /(?:[ \t]|\\\r?\n|(?<=["']),|(?<=, )\[)+((?:\\?"[^"\n]{0,2000}"|'[^'\n]{0,2000}'|[^\s"'`;|&])(?:(?<!["']),|(?<=[=:p])["'][^"'\n]{0,2000}["']|[^\s"'`;|&,\]]|(?<!["'])\])*)/y;
const MAX_WORDS = 60;

/** Passwords in the arguments of well-known programs, such as `curl -u me:S` and `mysql -pS`. */
export const commands: Finder = {
  prefilter: / -|["']-|sqlplus|pdp |vault|-cli|net user|rabbitmqctl/,
  find: (text) =>
    [...text.matchAll(PROGRAM)].flatMap((program) => {
      const [, ...patterns] = PROGRAMS[program.findIndex((group, index) => index > 0 && group) - 1]!;
      return secretsInArguments(text, program.index + program[0].length, patterns);
    }),
};

function secretsInArguments(text: string, start: number, patterns: RegExp[]): Span[] {
  const spans: Span[] = [];
  let [index, before] = [start, ""];
  for (let count = 0, match; count < MAX_WORDS && (match = matchAt(WORD, text, index)); count++) {
    index += match[0].length;
    const closing = /\\?["']$/.exec(match[1]!)?.[0] ?? "";
    const word = match[1]!.slice(0, match[1]!.length - closing.length).replace(/^\\?["']/, "");
    const found = patterns.map((pattern) => pattern.exec(`${before} ${word}`)?.[1]).find(Boolean);
    const secret = found?.slice(-word.length).replace(/^["']/, "");
    const end = index - closing.length;
    if (secret && !isPlaceholder(secret)) spans.push({ start: end - secret.length, end });
    // What follows the password of `sshpass` is another program's command line.
    if (secret && patterns.length === 1 && before === "-p") break;
    before = word.includes(" ") ? "" : word;
  }
  return spans;
}
