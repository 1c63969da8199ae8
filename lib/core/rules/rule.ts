import type { FailureClass } from "../classes";

/** One kind of message. In a list of rules, the first that fits decides. */
export interface Rule {
  class: FailureClass;
  pattern: RegExp;
}

/** Bounded, like every repeat in a rule, so that matching takes linear time. */
const GAP = " (?:[^\\n]{0,80}? )?";

function alternatives(phrases: string[]): string {
  return phrases.map((phrase) => phrase.replaceAll(" … ", GAP)).join("|");
}

/** Whole words, as regular expressions over `toWords` text. ` … ` stands for a few words of the same line. */
export function words(failureClass: FailureClass, ...phrases: string[]): Rule {
  return {
    class: failureClass,
    pattern: new RegExp(`(?<![a-z0-9])(?:${alternatives(phrases)})(?![a-z0-9])`),
  };
}

/** Parts of words, for languages that inflect or are written without spaces. */
export function fragments(failureClass: FailureClass, ...phrases: string[]): Rule {
  return { class: failureClass, pattern: new RegExp(alternatives(phrases)) };
}

/** Words that the message must begin with. */
export function opening(failureClass: FailureClass, ...phrases: string[]): Rule {
  return words(failureClass, `^(?:error: )?(?:${phrases.join("|")})`);
}

/** One spelling for `RateLimitError`, `RATE_LIMIT_ERROR` and "Rate limit error", and for "can't" and "cannot". */
export function toWords(text: string): string {
  return text
    .replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$2 ")
    .toLowerCase()
    .replace(/\bcan(?:['’]t| not)\b/g, "cannot")
    .replace(/n['’]t\b/g, " not")
    .replace(/[_ \t]{2,}|[_\t]/g, " ");
}

export function firstMatch(rules: readonly Rule[], text: string): FailureClass | undefined {
  return rules.find((rule) => rule.pattern.test(text))?.class;
}
