import { opening, words, type Rule } from "./rule";

const EXIT = "(?:exit|return) (?:code|status):? -?[1-9]\\d{0,9}";
const AFTER_EXIT = `(?:${EXIT}\\s{1,3})?`;

/**
 * What an agent's runtime says about a call, as opposed to what the tool said. These come first,
 * because the rest of such a message is a person's words or a program's output, and may say anything.
 */
export const HARNESS_RULES: readonly Rule[] = [
  opening(
    "cancelled",
    `${AFTER_EXIT}\\[?(?:the )?(?:request|tool|command|operation|execution|task|call)(?: call| use| execution)? (?:was |has been )?(?:interrupted|cancell?ed|aborted)(?! (?:due to|because of|after) … (?:time ?out|\\d))`,
    "\\[?(?:interrupted|cancell?ed|aborted)(?= by|:|\\.?$)",
    "(?:the )?user (?:has )?(?:interrupted|cancell?ed|aborted|stopped)",
    "(?:sibling|parallel) tool call",
    "streaming fallback",
  ),
  opening(
    "declined",
    "(?:the )?(?:user|human|operator|reviewer) (?:has )?(?:does not want|did not (?:approve|allow|confirm|answer)|denied|declined|rejected|refused|skipped|chose (?:not|to)|dismissed)",
    "(?:the |this )?(?:tool|action|command|edit|plan)(?: use| call| execution)? (?:was |has been )?(?:rejected|declined|denied|not approved)",
    "(?:permission )?(?:denied|rejected|declined|blocked) by (?:the |a )?(?:user|human|operator|policy|hook|rule|guardrail)",
    "permission (?:to (?:use|read|edit|write|run)|for this|request|prompt|service)",
    "(?:tool )?permission … (?:stream closed|not granted)",
    "\\w{1,20} requested permissions?",
    "(?:this|the) … (?:requires?|needs) (?:\\w{1,10} )?(?:approval|confirmation)",
    "pre tool use",
    "hook … (?:denied|blocked)",
    "(?:\\w{1,12} ){0,2}(?:operation|command|execution) (?:was )?(?:blocked|stopped) by",
    "blocked:",
    "\\[[^\\]\\n]{1,200}\\]: blocked",
    "[^\\n]{1,300} was blocked\\. for security",
    "(?:command )?contains … (?:substitution|expansion|obfuscation)",
    // With nobody to ask, a runtime answers with the question that it would have asked.
    "(?:exit|enter|answer|allow|approve) [a-z ]{3,30}\\?$",
  ),
  opening(
    "timeout",
    `${AFTER_EXIT}(?:the )?(?:command|process|script|execution|bash) (?:has )?timed out`,
    "timed out",
    "exit (?:code|status):? 124",
  ),
  opening("unknown_tool", "no such tool", "unknown tool"),
  opening("invalid_input", "input validation error", "invalid (?:tool )?(?:input|arguments|parameters) for"),
  opening(
    "command_failed",
    EXIT,
    "command (?:failed|exited|returned)",
    "(?:the )?(?:process|script|program) (?:exited|failed|finished|completed|terminated) with",
  ),
];

/** A shell's output is the command's, so only these notes of the runtime, anywhere in it, tell more. */
export const SHELL_NOTE_RULES: readonly Rule[] = [
  words("cancelled", "request interrupted by user", "command was aborted before completion"),
  words("timeout", "command timed out after"),
];

/** Some runtimes pass on the reason that a person typed for refusing a call, with nothing around it. */
export const PERSON_SPEAKING = words(
  "declined",
  "^(?:please|wait|stop|ok|okay|instead|do not|just|use)",
  "(?:i|we|you) (?:do|need|want|think|meant?|said|should|have|already|will|would)",
  "should (?:i|we)",
);

/** No tool begins an error like this, so these words count for more than any that follow. */
export const PERSON_REPLYING = words(
  "declined",
  "^(?:(?:no|wait),|nope|hmm+|actually|hold on|let'?s|why|can (?:you|we)|i (?:do not|want|would|meant|said))",
);
