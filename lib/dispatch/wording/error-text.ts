import { meaningOf, type FailureClass } from "../../core/classes";
import { cut, wellFormed } from "../../core/text";
import { isTransient, type Failure } from "../outcome";

const MAX_ERROR_LENGTH = 1_000;
const MAX_STEP_LENGTH = 450;

/** Failures that do not count toward the cap start with these, so that their class can be read back from a history. */
const OPENINGS: Partial<Record<FailureClass, string>> = {
  declined: "Declined: ",
  cancelled: "Cancelled: ",
  blocked: "Blocked: ",
  expected: "Expected: ",
  command_failed: "Command failed: ",
};

const NEXT_STEPS: Partial<Record<FailureClass, string>> = {
  invalid_input: "Fix the input and call again.",
  not_found: "Check the name or id before you call again.",
  precondition: "The same call will fail until that changes.",
  too_large: "Ask for less, or send less.",
  denied: "Do not retry; tell the user.",
  internal: "Do not retry the same call; try another way or tell the user.",
  declined: "Do not retry unless the user asks.",
};

const IN_DOUBT = "Its effect may have happened, so check before you call it again.";

export interface ErrorContext {
  idempotent?: boolean;
  /** The idempotency key that the model chose. */
  modelKey?: string;
  /** The cap's warning. */
  warning?: string;
}

/** What the model is told: the cause, then the next step. If it is too long, only the cause is cut. */
export function errorText(failure: Failure, context: ErrorContext): string {
  const step = cut(nextStep(failure, context), MAX_STEP_LENGTH);
  const ending = (step && ` ${step}`) + (context.warning ? `\n${cut(context.warning, 300)}` : "");
  const cause =
    (OPENINGS[failure.class] ?? "") +
    asSentence(
      failure.cause.trim() ||
        (failure.class === "unknown" ? "The tool failed, and gave no reason" : meaningOf(failure.class)),
    );
  return wellFormed(cut(cause, MAX_ERROR_LENGTH - ending.length) + ending);
}

/** The class that a text from `errorText` shows by its opening or by its advice, if it shows one. */
export function classOfErrorText(text: string): FailureClass | undefined {
  const classIn = (table: typeof OPENINGS, fits: (words: string) => boolean) =>
    (Object.keys(table) as FailureClass[]).find((name) => fits(table[name]!));
  const opened = classIn(OPENINGS, (words) => text.startsWith(words));
  if (opened) return opened;
  if (text.includes(IN_DOUBT) || /[Yy]ou can retry (?:after|shortly)/.test(text)) return "unknown";
  const advised = classIn(NEXT_STEPS, (words) => text.includes(words));
  // The advice for `denied` is also given for other failures of a dependency, so it does not show the class.
  return advised === "denied" ? "unknown" : advised;
}

function nextStep(failure: Failure, { idempotent, modelKey }: ErrorContext): string {
  const key = failure.idempotencyKey ?? modelKey;
  const isInDoubt = failure.mayHaveActed && !idempotent;
  const wait = failure.retryAfterMs ? `${Math.ceil(failure.retryAfterMs / 1000)} s` : undefined;
  const retryAdvice = wait ? `You can retry after ${wait}.` : "This may pass; you can retry shortly.";
  const isEnvironment = isTransient({ ...failure, retryable: undefined });
  const usual = isTransient(failure)
    ? retryAdvice
    : isEnvironment
      ? "Do not retry; tell the user."
      : NEXT_STEPS[failure.class];
  const steps = [
    isInDoubt && IN_DOUBT,
    key &&
      (isEnvironment || isTransient(failure) || isInDoubt) &&
      `If you retry, reuse the idempotency key ${JSON.stringify(cut(key, 200))}.`,
    failure.next && wait && `Wait ${wait}.`,
    failure.next ?? (isInDoubt ? undefined : usual),
  ];
  return steps.filter(Boolean).join(" ");
}

function asSentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}
