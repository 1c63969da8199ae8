import type { StandardSchemaV1 } from "@standard-schema/spec";
import { setOwn, type JsonObject } from "../core/json";
import { isWithin, toPointer } from "../core/pointer";
import type { Redactor } from "../core/redact";
import type { Checker } from "../schema/checker";
import type { Violation } from "../schema/violation";
import type { Failure } from "./outcome";
import { invalidInput } from "./wording/input-errors";
import { scrubText } from "./wording/scrub";

export type Parsed = { value: unknown; failure?: undefined } | { failure: Failure };

/** The value is a copy: a tool that changes its input changes neither the history nor the record. */
export type InputParser = (input: unknown, redactor: Redactor) => Parsed | Promise<Parsed>;

export function jsonSchemaParser(checker: Checker): InputParser {
  return (input, redactor) => {
    const violations = checker.check(input);
    if (violations.length === 0) return { value: copyJson(input) };
    return { failure: invalidInput(checker, input, violations, [], redactor) };
  };
}

/**
 * The schema library decides whether the input is valid, since it can coerce and refine. Our checker words
 * the errors.
 */
export function standardSchemaParser(schema: StandardSchemaV1, checker: Checker): InputParser {
  const standard = schema["~standard"];

  function explain(result: StandardSchemaV1.Result<unknown>, input: unknown, redactor: Redactor): Parsed {
    if (!result.issues) return result as { value: unknown };
    const issues = result.issues.map(({ path = [], message }) => ({
      pointer: toPointer(path.map((step) => String(typeof step === "object" ? step.key : step))),
      message: scrubText(message, redactor),
    }));
    const violations = checker.check(input).filter((v) => issues.some(({ pointer }) => covers(v, pointer)));
    const unexplained = issues.filter(({ pointer }) => !violations.some((v) => covers(v, pointer)));
    return { failure: invalidInput(checker, input, violations, unexplained, redactor) };
  }

  return (input, redactor) => {
    const result = standard.validate(copyJson(input));
    return "then" in result
      ? Promise.resolve(result).then((settled) => explain(settled, input, redactor))
      : explain(result, input, redactor);
  };
}

function covers({ pointer, path }: Violation, issue: string): boolean {
  const anyItem = issue.replace(/\/\d+(?=\/|$)/g, "/*");
  return isWithin(issue, pointer) || isWithin(pointer, issue) || isWithin(anyItem, path);
}

function copyJson(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyJson);
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) setOwn(copy, key, copyJson((value as JsonObject)[key]));
  return copy;
}
