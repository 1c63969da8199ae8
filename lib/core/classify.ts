import type { FailureClass } from "./classes";
import { plainError, statementOf } from "./error-text";
import type { CallEvent } from "./event";
import {
  ANY_TOOL_RULES,
  BUILT_IN_TOOL_RULES,
  CLAUDE_CODE_SOURCES,
  isBuiltInTool,
  PERSON_REPLYING,
  PERSON_SPEAKING,
} from "./rules/claude-code";
import { CLASS_BY_CODE, classOfStatus, CODE_IN_TEXT, STATUS_IN_TEXT } from "./rules/codes";
import { HARNESS_RULES, NAME_REFUSED, REFUSED_FOR_A_REASON, SHELL_NOTE_RULES } from "./rules/harness";
import { OTHER_LANGUAGE_RULES } from "./rules/languages";
import { MESSAGE_RULES, OVERRIDING_RULES, VALIDATORS } from "./rules/messages";
import { firstMatch, toWords, type Rule } from "./rules/rule";
import { BARE_KEY, WEAK_RULES } from "./rules/weak";
import { isReadingTool, isShellTool, ownName } from "./tool-kinds";

export type ClassifiableCall = Pick<
  CallEvent,
  "tool" | "isError" | "class" | "message" | "errorCode" | "httpStatus" | "stopReason" | "input" | "source"
>;

export const CUT_OFF = new Set(["max_tokens", "model_context_window_exceeded"]);
const EXAMINED_LENGTH = 1_500;
const NAME_WITHIN = 80;

/** The class of a failure, or undefined for a success. */
export function classify(call: ClassifiableCall): FailureClass | undefined {
  if (call.class) return call.class;
  if (!call.isError) return undefined;
  if (call.stopReason && CUT_OFF.has(call.stopReason)) return "truncated";
  const text = plainError(call.message ?? "");
  return byStructure(call, text) ?? byMessage(call, text) ?? classOfCode(call.errorCode) ?? "unknown";
}

/** These say little more than "something was wrong", so the message gets to speak first. */
const VAGUE = new Set<FailureClass | undefined>(["invalid_input", "internal"]);

function byStructure({ errorCode, httpStatus }: ClassifiableCall, text: string): FailureClass | undefined {
  const byCode = classOfCode(errorCode);
  const byStatus = httpStatus === undefined ? undefined : classOfStatus(httpStatus);
  // The same words mean "no seats left" from a tool and "pay your bill" from its supplier.
  if (httpStatus === 402) return byStatus;
  if (byCode && !VAGUE.has(byCode)) return byCode;
  if (!byStatus) return undefined;
  const statement = wordsOutsideQuotes(statementOf(text));
  const refined = firstMatch(VAGUE.has(byStatus) && !byCode ? MESSAGE_RULES : OVERRIDING_RULES, statement);
  return refined ?? byStatus;
}

function classOfCode(code: string | undefined): FailureClass | undefined {
  if (!code) return undefined;
  if (/^[45]\d\d$/.test(code)) return classOfStatus(Number(code));
  const text = toWords(code.slice(0, EXAMINED_LENGTH));
  return CLASS_BY_CODE.get(code) ?? firstMatch(MESSAGE_RULES, text) ?? firstMatch(WEAK_RULES, text);
}

function byMessage({ tool, source, message = "" }: ClassifiableCall, text: string): FailureClass | undefined {
  if (text === "") return undefined;
  const start = text.slice(0, EXAMINED_LENGTH);
  const startWords = toWords(start);
  if (REFUSED_FOR_A_REASON.test(startWords) && VALIDATORS.pattern.test(startWords)) return "invalid_input";
  const isClaudeCode = CLAUDE_CODE_SOURCES.has(source);
  const isBuiltIn = isClaudeCode && isBuiltInTool(tool);
  const byHarness =
    (isClaudeCode ? firstMatch(ANY_TOOL_RULES, startWords) : undefined) ??
    (isBuiltIn ? firstMatch(BUILT_IN_TOOL_RULES, startWords) : undefined) ??
    firstMatch(HARNESS_RULES, startWords);
  if (byHarness === "command_failed") return byShellNote(text);
  if (byHarness) return byHarness;
  if (refusesName(start, tool)) return "unknown_tool";
  if (isClaudeCode && isSaidByPerson(text, PERSON_REPLYING)) return "declined";
  // Other tools say "please", "we" and "you" in their own errors.
  const mayBePerson = isBuiltIn && isSaidByPerson(text, PERSON_SPEAKING);
  if (isCommandOutput(tool, message)) return mayBePerson ? "declined" : byShellNote(text);

  const statement = withoutName(statementOf(text).slice(0, EXAMINED_LENGTH), tool);
  const rest = withoutName(start, tool);
  return (
    byClearWording(statement) ??
    byClearWording(rest) ??
    firstMatch(WEAK_RULES, wordsOutsideQuotes(statement)) ??
    byCodeInText(rest) ??
    byStatusInText(rest) ??
    firstMatch(MESSAGE_RULES, toWords(rest)) ??
    firstMatch(WEAK_RULES, toWords(rest)) ??
    (BARE_KEY.test(statement) ? "internal" : undefined) ??
    (mayBePerson ? "declined" : undefined)
  );
}

/** Not so from a tool that only reads a shell's output, or when the runtime stopped the call before it ran. */
function isCommandOutput(tool: string, message: string): boolean {
  return isShellTool(tool) && !isReadingTool(tool) && !message.startsWith("<tool_use_error>");
}

/** Whether the thing that the message calls unknown is the very name that was called. */
function refusesName(text: string, tool: string): boolean {
  const name = text.includes(tool) ? tool : ownName(tool);
  const at = name === "" ? -1 : text.indexOf(name);
  if (at < 0 || at > NAME_WITHIN) return false;
  const [before, after] = [text.slice(0, at), text.slice(at + name.length, at + name.length + NAME_WITHIN)];
  // From a tool called `order`, "order not found" is about an order.
  if (!isCompound(name) && !/(?:tool|function)\b/i.test(before)) return false;
  return NAME_REFUSED.pattern.test(toWords(`${before}«»${after}`.replace(/['"`]/g, "")));
}

const isCompound = (name: string): boolean => /[_.-]|[a-z][A-Z]/.test(name);

function byShellNote(text: string): FailureClass {
  return (
    firstMatch(SHELL_NOTE_RULES, toWords(`${text.slice(0, 200)}\n${text.slice(-200)}`)) ?? "command_failed"
  );
}

function byClearWording(text: string): FailureClass | undefined {
  const words = wordsOutsideQuotes(text);
  const byWords = firstMatch(MESSAGE_RULES, words) ?? firstMatch(OTHER_LANGUAGE_RULES, words);
  const byStatus = byStatusInText(text);
  if (byStatus && !VAGUE.has(byStatus)) return firstMatch(OVERRIDING_RULES, words) ?? byStatus;
  const byCode = byCodeInText(text);
  return byWords ?? (byCode === "internal" ? undefined : byCode) ?? byStatus;
}

function byCodeInText(text: string): FailureClass | undefined {
  const classes = (text.match(CODE_IN_TEXT) ?? []).flatMap((code) => CLASS_BY_CODE.get(code) ?? []);
  // Wrappers come first and causes last.
  return classes.at(-1);
}

function byStatusInText(text: string): FailureClass | undefined {
  if (/^[45]\d\d$/.test(text)) return classOfStatus(Number(text));
  const match = STATUS_IN_TEXT.exec(text);
  return match ? classOfStatus(Number(match[1] ?? match[2] ?? match[3])) : undefined;
}

function isSaidByPerson(text: string, { pattern }: Rule): boolean {
  const isProse = text.length < 600 && !/\n|error|fatal|fail|warn|usage|^\S{1,80}: /i.test(text);
  return isProse && pattern.test(toWords(text));
}

/** A tool called `set_timeout` has not timed out. */
function withoutName(text: string, tool: string): string {
  const name = ownName(tool);
  return isCompound(name) ? text.replaceAll(name, "«»") : text;
}

const QUOTED = /(?<!\w)'[^'\n]{0,200}'(?!\w)|`[^`\n]{0,200}`|https?:\/\/\S+|(?<![\w.:])[~.]{0,2}\/[^\s:,]+/g;

/** Quoted values, addresses and paths are the caller's words, not the tool's. */
function wordsOutsideQuotes(text: string): string {
  return toWords(text.replace(QUOTED, "«»"));
}
