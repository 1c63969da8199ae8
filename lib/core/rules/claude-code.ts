import { opening, words, type Rule } from "./rule";

/** The sources whose messages Claude Code worded. From anyone else, the words in this file mean other things. */
export const CLAUDE_CODE_SOURCES: ReadonlySet<string | undefined> = new Set([
  "claude-code",
  "stream-json",
  "otlp:claude-code",
]);

/** Its own tools are named like `Edit`. Those that a developer adds begin with `mcp__`. */
export const isBuiltInTool = (tool: string): boolean => /^[A-Z][A-Za-z]{1,30}$/.test(tool);

/** What it says in place of running any tool. */
export const ANY_TOOL_RULES: readonly Rule[] = [
  opening("cancelled", "(?:sibling|parallel) tool call", "streaming fallback"),
  opening(
    "declined",
    "permission (?:to use|for this|request|prompt|service)",
    "\\[[^\\]\\n]{1,200}\\]: blocked",
  ),
];

/** What it says of its own tools. An MCP server could say the same and mean a fault. */
export const BUILT_IN_TOOL_RULES: readonly Rule[] = [
  opening(
    "declined",
    "permission to (?:read|edit|write|run)",
    "(?:the |this )?(?:action|command|edit|plan)(?: use| call| execution)? (?:was |has been )?(?:rejected|declined|denied|not approved)",
    "(?:this|the) … (?:requires?|needs) (?:\\w{1,10} )?(?:approval|confirmation)",
    "(?:\\w{1,12} ){0,2}(?:operation|command|execution) (?:was )?(?:blocked|stopped) by",
    "blocked:",
    "[^\\n]{1,300} was blocked\\. for security",
    // A check of a command line before it runs, which nobody was there to overrule.
    "(?:\\w{1,10} )?command contains",
    "contains … (?:substitution|expansion|obfuscation|statement|subshell|syntax)",
    "dangerous \\w{1,12} (?:operation|command)|unhandled node type",
    "[^\\n:]{1,160} (?:can|could) hide (?:arguments|commands)",
    // With nobody to ask, a runtime answers with the question that it would have asked.
    "(?:exit|enter|answer|allow|approve) [a-z ]{3,30}\\?$",
  ),
];

/** It passes on the reason that a person typed for refusing a call, with nothing around it. */
export const PERSON_SPEAKING = words(
  "declined",
  // Programs say these too, but in whole sentences.
  "^(?:please|wait|stop|ok|okay|instead|do not|just|use|you|skip|leave|keep)(?![^\\n]{0,600}\\.$)",
  "(?:i|we) (?:do|need|want|think|meant?|said|should|have|already|will|would)",
  "you (?:should|forgot|missed)|instead$|^that['’]?s",
  "should (?:i|we)",
);

/** No tool begins an error like this, so these words count for more than any that follow. */
export const PERSON_REPLYING = words(
  "declined",
  "^(?:(?:no|nope|wait),|hmm+|actually|hold on|let'?s|why|can (?:you|we)|i (?:do not (?:want|like|think)|want|would|meant|said))",
);
