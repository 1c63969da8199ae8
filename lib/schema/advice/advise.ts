import type { Cause } from "../../core/causes";
import { isWithin } from "../../core/pointer";
import { plural } from "../../core/text";
import { createChecker, type Checker } from "../checker";
import { toStrictSchema } from "../strict";
import type { Pattern } from "../study/pattern";
import type { Case, Remedy } from "./case";
import { REMEDIES } from "./remedies";

export interface Evidence {
  kind: "schema" | "message" | "retry" | "values";
  strength: "certain" | "strong" | "moderate";
  explanation: string;
}

export interface Advice extends Remedy {
  evidence: Evidence;
  strictPrevents: boolean;
}

/** What to tell of a finding. `patterns` are those of its tool. */
export function advise(known: Omit<Case, "pattern">, patterns: readonly Pattern[]): Advice {
  const { cause, path, checker, instances } = known;
  const [latest] = instances;
  const isValidated =
    latest &&
    checker?.check(latest.input, latest.altered).some((seen) => seen.cause === cause && seen.path === path);
  const [pattern] = patterns
    .filter((candidate) => !isValidated && candidate.cause === cause && candidate.path === path)
    .sort((a, b) => b.support.failures - a.support.failures);
  const finding = { ...known, pattern };
  return {
    ...REMEDIES[cause](finding),
    evidence: evidenceOf(finding),
    strictPrevents: strictPrevents(finding),
  };
}

function evidenceOf({ cause, checker, pattern }: Case): Evidence {
  if (cause === "unknown_tool")
    return { kind: "message", strength: "strong", explanation: "The error says that no tool has this name." };
  const caveat = checker?.usable
    ? ""
    : checker
      ? " The schema cannot be checked."
      : " No schema was recorded for this tool.";
  if (pattern) return evidenceOfPattern(pattern, caveat);
  return checker?.usable
    ? { kind: "schema", strength: "certain", explanation: "The inputs break the schema that they ran with." }
    : {
        kind: "message",
        strength: "strong",
        explanation: `The error names the field and the mistake.${caveat}`,
      };
}

function evidenceOfPattern({ support }: Pattern, caveat: string): Evidence {
  const { failures, repaired, fixedAlone, isNamed, working, workingWithTrait } = support;
  const retried = Math.max(repaired, fixedAlone);
  const signs = [retried >= 2, isNamed, working >= 10 && failures >= 5].filter(Boolean).length;
  const sentences = [
    `Seen in ${plural(failures, "sampled failure")}${working > 0 ? `, and in ${workingWithTrait} of ${plural(working, "input")} that worked` : ""}.`,
    retried > 0 &&
      `In ${plural(retried, "conversation")} a retry worked that ${repaired >= fixedAlone ? "sent the same value in the right form" : "changed only this field"}, though it may have done something else than was meant.`,
    isNamed && "The error points at it too.",
  ];
  return {
    kind: retried > 0 ? "retry" : "values",
    strength: signs >= 2 ? "strong" : "moderate",
    explanation: sentences.filter(Boolean).join(" ") + caveat,
  };
}

/** What strict mode rules out in any schema that says what its tool's validator says. */
const STRUCTURAL = new Set<Cause>([
  ...(["stringified_json", "wrong_type", "misnamed_property", "enum_mismatch"] as const),
  ...(["wrapped_input", "missing_required", "unexpected_property"] as const),
]);

const strictCheckers = new WeakMap<Checker, Checker | undefined>();

/** Whether the strict form of the schema refuses each failing input at this path, so that the model could not have written it. */
function strictPrevents({ checker, cause, path, pattern, instances }: Case): boolean {
  if (!checker) return !pattern && STRUCTURAL.has(cause);
  if (!checker.usable) return false;
  if (!strictCheckers.has(checker)) {
    const { schema, blockers } = toStrictSchema(checker.schema);
    strictCheckers.set(checker, blockers.length === 0 ? createChecker(schema) : undefined);
  }
  const strict = strictCheckers.get(checker);
  return instances.every(({ input, altered, pointer }) =>
    strict?.check(input, altered).some((seen) => seen.pointer === pointer || isWithin(seen.path, path)),
  );
}
