import { words, type Rule } from "./rule";

/** Python prints a `KeyError` as the key alone, in quotes. */
export const BARE_KEY = /(?:^|: )'[\w.-]{1,60}'$/;

/** Wording that only suggests a class. It counts when nothing else in the message does. */
export const WEAK_RULES: readonly Rule[] = [
  words(
    { class: "command_failed", priority: 100 },
    "exit(?:ed)? (?:with )?(?:code|status)(?::? |\\()-?[1-9]\\d{0,9}",
    "non-?zero (?:exit|status|return)",
    "(?:command|build|compilation|tests?|script) (?:execution |run )?failed|called process error",
  ),
  words(
    { class: "unavailable", priority: 90 },
    "(?:^|: )unavailable$",
    "(?:try again|retry) (?:later|in|shortly|soon)",
    "failed to fetch$",
    "on our (?:side|end)|come back (?:later|tomorrow)",
  ),
  words({ class: "too_large", priority: 80 }, "narrow (?:down )?(?:the|your)"),
  words(
    { class: "precondition", priority: 70 },
    "not available|unavailable|no longer|not yet",
    "already|still (?:has|have|contains?)|is (?:taken|behind|blocked by|full|busy)",
    "cannot … (?:while|until|once|after|during|right now|at this (?:time|stage))",
    "cannot \\w{2,16} (?:an? |the )?(?:running|active|closed|locked|completed|paid|published|archived|cancell?ed|last)",
    "on (?:leave|hold|holiday)|(?:is|are) (?:pending|paused|inactive|reserved|occupied|booked|assigned)",
  ),
  words(
    { class: "invalid_input", priority: 60 },
    "(?:unknown|unrecogni[sz]ed) (?:\\w{1,12} )?(?:format|type|mode|unit|operator|operation|value|flag)",
  ),
  words(
    { class: "not_found", priority: 50 },
    "unknown (?!error|exception|failure|reason)[a-z]{2,20}",
    "there (?:is|are) no|has no|no (?:\\w{1,12} )?(?:results?|data|records?|rows|match(?:es)?)|no … available for",
    "not (?:in|on) (?:this|the|our) (?:\\w{1,12} )?(?:registry|database|catalog(?:ue)?|collection|index|system|records)",
    "(?<!error |reason |cause )(?:is|are) unknown|not an? (?:known|recogni[sz]ed) (?:id|name|user)",
    "missing from|(?:record|row|entry|file) (?:is )?missing",
  ),
  words(
    { class: "invalid_input", priority: 40 },
    "invalid|malformed|illegal|unsupported|unprocessable|incorrect|ambiguous|bad (?:request|input|argument)",
    "not (?:an? )?(?:valid|supported|allowed|permitted|accepted|recogni[sz]ed)",
    "(?:is|are) (?:not )?(?:an? )(?:\\S{1,20} )?(?:directory|file|number|string|integer)|is not an?",
    "(?:is|are) required|required|missing|must|should|needs? to|expected|requires",
    "cannot (?:be|have|use|contain|exceed|specify)|can only|only (?:supports?|accepts?)|only … (?:allowed|supported)",
    "(?:does|do) not (?:match|add up|support|accept|equal)|mismatch",
    "out of (?:range|bounds)|too (?:small|short|few|many|big|long|large)|at (?:least|most)|exceeds?",
    "(?:syntax|parse|parsing|value|decode|regex) error|(?:cannot|could not|failed to|unable to) (?:parse|convert)",
    "unexpected (?:token|character|end)|unterminated",
    "no changes|(?:are|is) (?:exactly )?(?:the same|identical)|(?:is|are) empty|binary file",
    "(?:is|lies?|falls?) (?:in the (?:past|future)|outside|negative|above|below)|differs? (?:in|from)|(?:greater|less) than",
    "(?:do|does|did|could|can) ?not (?:recogni[sz]e|understand|identify|fit|conform|look like)",
    "at (?:position|offset|character) \\d{1,9}|line \\d{1,9},? col(?:umn)? \\d{1,9}|domain error",
    "(?:has|have) to be|may not|lacks?|(?:was|were) not (?:provided|supplied|given|specified)|choose (?:from|one)|valid \\w{2,16} are",
    "binary files|unrecogni[sz]ed|(?<!went )wrong|expecting|not (?:be )?understood|not an?|needs an?",
    "unbalanced|unclosed|(?:un|not )pars[ea]{1,2}ble|(?:cannot|could not) interpret|only one",
    "(?:^|: |\\. |please )(?:provide|specify|supply|enter|pass|give|choose|pick)|exactly one|(?:division|divide) by zero|no … (?:given|provided|specified|supplied)",
    "(?:beyond|past) the end|is (?:after|before|later than|earlier than)|resolved to \\d{1,9} elements",
    "use … (?:instead|tool)|use the \\w{1,20}(?: \\w{1,20})? to",
    "match exactly|is a (?:substring|prefix|subset) of|not (?:well-?)?(?:seriali[sz]able|formed)",
  ),
  words(
    { class: "internal", priority: 30 },
    "internal(?: error| exception)?|unexpected (?:error|exception)|unhandled|uncaught|crashed",
    "(?:type|key|range|runtime|operational|programming) error|traceback|stack trace",
  ),
  words(
    { class: "denied", priority: 20 },
    "(?:request|query) denied|cannot access|not accessible|restricted|is private",
  ),
  words({ class: "cancelled", priority: 10 }, "^(?:cancell?ed|aborted|interrupted)"),
];
