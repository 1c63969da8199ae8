import QuickLRU from "quick-lru";
import { oneOf } from "./finder";

/**
 * How sure it is that a name means a secret. `password` is certain. `token` is likely, since it may be a
 * cryptocurrency. `key` is only possible, since it is mostly an id. The less sure, the more random the value
 * must look.
 */
export type Certainty = "certain" | "likely" | "possible";

/** Every name that `certaintyOf` knows holds one of these. */
export const NAME_PREFILTER =
  /pass|pwd|pw\b|psk|connection.?str|secret|token|key|auth|cookie|cred|jwt|bearer|sessid|session_id|jsess|otp|cv[cv]|_pat\b|mnemonic|phrase/;

const ALWAYS = oneOf(`
  (?!no)\\w*(?:passw(?:or)?ds?|passwort|passphrase|passcode|secret) (?:api|access|private|secret|app|master)keys?
  (?:db|pg|ssh|require|store|key|smtp|ftp|user|admin|root|mysql|redis|mail|sudo)(?:pass|pwd?)
  (?:auth|access|api|refresh|bearer)token authorization masterauth jwt mnemonic cvv cvc psk`);
const LIKELY = oneOf(
  "auth basicauth bearer credentials? creds cookies? otp totp secrets phpsessid jsessionid",
);

const SECRET_KEY_KINDS = oneOf(`
  api access private priv secret signing encryption decryption account subscription license licence master auth
  app application client consumer admin hmac aes jwt role routing integration shared preshared deploy webhook`);
const PLAIN_KEY_KINDS = oneOf(`
  primary foreign sort partition range hash cache idempotency dedupe? object s3 file issue project ticket public pub
  publishable row column map lookup index group unique composite translation i18n message storage flag feature field
  query search config setting hot shortcut order parent parameter tag shard kms host site evaluated start`);
const SECRET_TOKEN_KINDS = oneOf(
  "access auth api refresh bearer session security id bot private admin personal oauth github gitlab slack npm",
);
const PLAIN_TOKEN_KINDS = oneOf(`
  page next prev previous continuation continue cursor pagination paging sync delta resume marker scroll max min num
  total input output prompt completion cached? read write creation reasoning thinking budget start starting end stop
  bos eos pad unk mask sep cls cancel cancellation idempotency request from to base quote buy sell design per`);
const PLAIN_PASS_KINDS = oneOf(`
  first second third last single multi two low high band render shader compiler boarding day season bus ski rail
  proxy fastcgi uwsgi grpc by to must should tests? all`);

/** Suffixes that do not change what a name means: `API_KEY_PROD`, `password_confirmation`. */
const QUALIFIER = oneOf(`
  v?\\d+ prod production dev development staging test live local old new current value plain plaintext raw text string
  base b64 base64 encoded hex data hash confirm confirmation again repeat input field textbox header`);
/** Suffixes that make it the name of something that is not secret: `secret_id`, `password_file`. */
const DESCRIPTOR = oneOf(
  "ids? names? arn ref files? path dir url uri endpoint type version address fingerprint sha",
);

export const MAX_NAME_LENGTH = 100;
/** The same few field names come in every call, and caching them saves over a tenth of its cost. */
const certainties = new QuickLRU<string, Certainty | undefined>({ maxSize: 2_500 });

const wordsOf = (name: string): string[] =>
  name.match(/[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+/g)?.map((word) => word.toLowerCase()) ?? [];

/** Whether a name is spelled as environment variables are. */
export const isVariableName = (name: string): boolean => /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name);

/** Undefined for a name that means no secret. The name's last words decide, in any case style. */
export function certaintyOf(name: string): Certainty | undefined {
  const ending = name.slice(-MAX_NAME_LENGTH);
  if (!certainties.has(ending)) certainties.set(ending, certaintyOfWords(ending));
  return certainties.get(ending);
}

function certaintyOfWords(name: string): Certainty | undefined {
  if (/connection.?string$/i.test(name)) return "likely";
  if (name === "SESSION_ID") return "possible";
  const words = wordsOf(name);
  while (words.length > 1 && QUALIFIER.test(words.at(-1)!)) words.pop();
  const at = (index: number) => certaintyOfEnding(words[index - 1], words[index] ?? "", isVariableName(name));
  const last = words.length - 1;
  if (DESCRIPTOR.test(words[last] ?? "")) return undefined;
  return at(last) ?? (words.some((_word, index) => at(index) === "certain") ? "possible" : undefined);
}

function certaintyOfEnding(kind = "", ending: string, isVariable: boolean): Certainty | undefined {
  const word = ending.replace(/\d+$/, "");
  if (ALWAYS.test(word) || /^(?:seed|recovery|pass) phrase$|^pass word$/.test(`${kind} ${word}`))
    return "certain";
  if (LIKELY.test(word)) return "likely";
  if (word === "pass" || word === "pwd") return PLAIN_PASS_KINDS.test(kind) ? undefined : "certain";
  if (word === "pw" || (word === "pat" && kind)) return isVariable ? "certain" : "likely";
  if (word === "key" || word === "keys") {
    if (SECRET_KEY_KINDS.test(kind)) return "certain";
    return PLAIN_KEY_KINDS.test(kind) ? undefined : isVariable ? "likely" : "possible";
  }
  if (!/tokens?$/.test(word) || PLAIN_TOKEN_KINDS.test(kind || word.replace(/tokens?$/, "")))
    return undefined;
  if (SECRET_TOKEN_KINDS.test(kind)) return "certain";
  return word.endsWith("s") ? "possible" : isVariable ? "certain" : "likely";
}
