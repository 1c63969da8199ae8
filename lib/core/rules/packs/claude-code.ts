import { opening, wordPattern, type HarnessPack } from "../rule";

export const claudeCode: HarnessPack = {
  sources: ["claude-code", "stream-json", "otlp:claude-code"],
  // Its own tools are named like `Edit`. Those that a developer adds begin with `mcp__`.
  isBuiltInTool: (tool) => /^[A-Z][A-Za-z]{1,30}$/.test(tool),
  anyToolRules: [
    opening({ class: "cancelled", priority: 20 }, "(?:sibling|parallel) tool call", "streaming fallback"),
    opening(
      { class: "declined", priority: 10 },
      "permission (?:to use|for this|request|prompt|service)",
      "\\[[^\\]\\n]{1,200}\\]: blocked",
    ),
  ],
  builtInToolRules: [
    opening(
      { class: "declined", priority: 10 },
      "permission to (?:read|edit|write|run)",
      "(?:the |this )?(?:action|command|edit|plan)(?: use| call| execution)? (?:was |has been )?(?:rejected|declined|denied|not approved)",
      "(?:this|the) … (?:requires?|needs) (?:\\w{1,10} )?(?:approval|confirmation)",
      "(?:\\w{1,12} ){0,2}(?:operation|command|execution) (?:was )?(?:blocked|stopped) by",
      "blocked:",
      "[^\\n]{1,300} was blocked\\. for security",
      // Its safety check refused a command line, and no person was there to allow it.
      "(?:\\w{1,10} )?command contains",
      "contains … (?:substitution|expansion|obfuscation|statement|subshell|syntax)",
      "dangerous \\w{1,12} (?:operation|command)|unhandled node type",
      "[^\\n:]{1,160} (?:can|could) hide (?:arguments|commands)",
      // When it runs unattended, the error is the question that it would have asked.
      "(?:exit|enter|answer|allow|approve) [a-z ]{3,30}\\?$",
    ),
  ],
  typedRefusal: {
    certain: wordPattern(
      "^(?:(?:no|nope|wait),|hmm+|actually|hold on|let'?s|why|can (?:you|we)|i (?:do not (?:want|like|think)|want|would|meant|said))",
    ),
    likely: wordPattern(
      // Programs say these too, but in whole sentences.
      "^(?:please|wait|stop|ok|okay|instead|do not|just|use|you|skip|leave|keep)(?![^\\n]{0,600}\\.$)",
      "(?:i|we) (?:do|need|want|think|meant?|said|should|have|already|will|would)",
      "you (?:should|forgot|missed)|instead$|^that['’]?s",
      "should (?:i|we)",
    ),
  },
};
