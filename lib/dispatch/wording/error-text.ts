import { meaningOf, type FailureClass } from "../../core/classes";
import { cut, wellFormed } from "../../core/text";
import { isTransient, type Failure } from "../outcome";

const MAX_ERROR_LENGTH = 1_000;
const MAX_STEP_LENGTH = 450;

/** Failures that do not count towards the cap open with these, so that a history shows which they were. */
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

export interface Circumstances {
  idempotent?: boolean;
  /** The idempotency key that the model chose. */
  modelKey?: string;
  /** The cap's warning. */
  warning?: string;
}

/** What the model is told: the cause, then the next step. Only the cause gives way to the length limit. */
export function errorText(failure: Failure, circumstances: Circumstances): string {
  const step = cut(nextStep(failure, circumstances), MAX_STEP_LENGTH);
  const ending = (step && ` ${step}`) + (circumstances.warning ? `\n${cut(circumstances.warning, 300)}` : "");
  const cause =
    (OPENINGS[failure.class] ?? "") + asSentence(failure.cause.trim() || meaningOf(failure.class));
  return wellFormed(cut(cause, MAX_ERROR_LENGTH - ending.length) + ending);
}

/** The class that an error text from `errorText` opens with, if it is one that has an opening. */
export function classOfOpening(text: string): FailureClass | undefined {
  return (Object.keys(OPENINGS) as FailureClass[]).find((name) => text.startsWith(OPENINGS[name]!));
}

function nextStep(failure: Failure, { idempotent, modelKey }: Circumstances): string {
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
    isInDoubt && "Its effect may have happened, so check before you call it again.",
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
