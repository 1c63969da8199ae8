import { valuesAt } from "../../schema/fields";
import { choicesOf, subschemasAt, typesOf, type Schema } from "../../schema/walk";
import { setsSize } from "./bounds";
import { countConversations, mostSay, namesField, type Cohort, type Compared } from "./cohort";
import { outlineOf, stemOf, type Shape } from "./shapes";
import type { Bound } from "./feature";
import { isIdName, type Scored } from "./score";

/** A feature of values must explain this much of a message's failures, unless retries bear it out one by one. */
const LEAST_COVERAGE = 0.7;
const SAYS_MISSING = / (required|missing|must (be )?(provide|specif|suppl|give|set)|need|lack)/;
const SAYS_RULE = / (than|at (most|least)|max|maximum|minimum|limit|limited|capped) /;
const SAYS_STATE = / (left|remain\w*|stock|balance|enough|insufficient|already|currently|today|free) /;
const SAYS_TOO_LONG = / (too long|too many|length|characters) /;

/**
 * Whether a feature is believed to cause the failures. A difference between failing and working inputs
 * is rarely enough alone: the error, a retry or large numbers must point the same way.
 */
export function isCause(cohort: Cohort, scored: Scored): boolean {
  const { feature, coverage, fixedAlone, repaired, isNamed, isSignificant, working, hits, path } = scored;
  const isRefusal = cohort.family === "refused";
  const isConfirmed = fixedAlone >= 2 || (isNamed && fixedAlone >= 1) || (isNamed && isSignificant);

  switch (feature.kind) {
    case "renamed":
    case "wrapped":
    case "type":
    case "null":
    case "empty":
      return isRefusal
        ? repaired >= 1 || isConfirmed || isSignificant || (isNamed && working > 0)
        : repaired >= 2;
    case "json_text":
      if (!isRefusal) return repaired >= 2;
      return repaired >= 1 || (coverage >= LEAST_COVERAGE && takesStructure(cohort, path));
  }
  if (coverage < LEAST_COVERAGE && fixedAlone < 3) return false;
  if (cohort.family === "precondition")
    return "isStated" in feature && feature.isStated && fixedAlone >= 1 && hits.every(statesRule);
  if (feature.kind === "shape")
    return cohort.family !== "too_large" && isWrongShape(cohort, scored, feature.wanted);
  if (cohort.family === "not_found") return false;

  switch (feature.kind) {
    case "absent":
      return isConfirmed || (isRefusal && isNamed && hits.every(({ words }) => SAYS_MISSING.test(words)));
    case "present":
      return isRefusal && isConfirmed;
    case "above":
    case "below":
      return isPastBound(cohort, scored, feature, isConfirmed);
    case "family":
      return isRefusal
        ? isRefusedValue(cohort, scored, feature.stems)
        : fixedAlone >= 2 && isSwitch(cohort, path);
    case "outside":
      // The error lists the choices, or at least those that went on to work.
      return (
        isRefusal &&
        fixedAlone >= 1 &&
        feature.values.every((value) => hits.every((failure) => spellsOut(failure, value)))
      );
  }
}

/** As a word of its own: "status" does not list `us`. */
function spellsOut({ message }: Compared, value: string): boolean {
  const parts = message.split(value);
  const isJoined = (before = "", after = "") => /[a-z\d]/i.test(before.slice(-1) + after.slice(0, 1));
  return parts.slice(1).some((after, index) => !isJoined(parts[index], after));
}

/** "No more than 14 nights" holds for every call. "No more than 3 are left" is a state of the world. */
function statesRule({ words }: Compared): boolean {
  return SAYS_RULE.test(words) && !SAYS_STATE.test(words);
}

/** Objects or arrays work at the path, or nothing there has worked and the schema names no type. */
function takesStructure({ working, schema }: Cohort, path: string): boolean {
  const worked = working.flatMap((input) => valuesAt(input, path));
  if (worked.length > 0) return worked.every((value) => typeof value === "object");
  const schemas = schema ? subschemasAt(schema, path) : [];
  return schemas.length > 0 && schemas.every((found) => typesOf(found.schema).length === 0);
}

function isWrongShape({ family, working }: Cohort, scored: Scored, wanted: Shape): boolean {
  const { path, hits, fixedAlone, repaired, isNamed, isSignificant } = scored;
  if (wanted.isWeak) return repaired >= 2;
  const worked = new Set(working.flatMap((input) => valuesAt(input, path)).map(String));
  // One id says little about the form of all ids. One UUID or date does.
  if (worked.size < 2 && !wanted.format && repaired === 0 && !(isNamed && fixedAlone > 0)) return false;
  if (family === "refused")
    return fixedAlone >= 2 || isSignificant || (isNamed && (fixedAlone >= 1 || worked.size >= 2));

  // An id that is not found is to blame only if it does not even look like those that are.
  const outlines = new Set([...worked].map(outlineOf));
  const sent = new Set(hits.flatMap((failure) => valuesAt(failure, path)).map(String));
  const odd = [...sent].filter((text) => !outlines.has(outlineOf(text)));
  return (
    odd.length >= 2 && odd.length > sent.size / 2 && worked.size >= 2 && (fixedAlone >= 1 || isSignificant)
  );
}

function isPastBound({ family }: Cohort, scored: Scored, bound: Bound, isConfirmed: boolean): boolean {
  const { path, hits, fixedAlone, isSignificant, working } = scored;
  const isNamed = namesField(hits, path);
  const isText = hits.some((failure) => valuesAt(failure, path).some((value) => typeof value === "string"));
  const saysTooLong = hits.every(({ words }) => SAYS_TOO_LONG.test(words));
  if (bound.of === "length" && isText)
    return saysTooLong && (bound.isStated ? isNamed || fixedAlone >= 1 : isNamed && fixedAlone >= 2);
  if (bound.isStated) return isNamed || fixedAlone >= 1 || (working > 0 && !isIdName(path));
  if (isIdName(path) || mostSay(hits, "id")) return false;
  if (family === "too_large") return fixedAlone >= 2 || (bound.of === "value" && setsSize(path));
  return isConfirmed || isSignificant;
}

/** Certain values are refused. One record that is broken, or one region that is down, is no fault of the schema. */
function isRefusedValue({ schema }: Cohort, scored: Scored, stems: string[]): boolean {
  const { path, hits, fixedAlone, isNamed, isSignificant } = scored;
  const isConfirmed = isNamed || fixedAlone >= 2;
  if (isConfirmed && stems.every((stem) => isOfferedInProse(schema, path, stem))) return true;
  if (countConversations(hits.filter((failure) => failure.class === "invalid_input")) < 2) return false;
  const sent = new Set(hits.flatMap((failure) => valuesAt(failure, path)));
  const isFamily = sent.size > stems.length && stems.every((stem) => mostSay(hits, stem));
  return isFamily || fixedAlone >= 2 || (isNamed && (fixedAlone >= 1 || isSignificant));
}

function isOfferedInProse(schema: Schema | undefined, path: string, stem: string): boolean {
  return (schema ? subschemasAt(schema, path) : []).some(
    ({ schema: part }) => !choicesOf(part) && examplesIn(part).some((example) => stemOf(example) === stem),
  );
}

/** The words of a field's description and examples that could be values. */
export function examplesIn({ description, examples }: Schema): string[] {
  const prose = [description, examples].flat().filter((text) => typeof text === "string");
  return prose.join(" ").match(/[\p{L}\d_+-]+(?:[:.][\p{L}\d_+-]+)*/gu) ?? [];
}

/** A flag or a choice, such as `full` or `detail`, as opposed to the name of a thing that is large. */
function isSwitch({ schema, failures }: Cohort, path: string): boolean {
  const isFlag = failures.some((failure) =>
    valuesAt(failure, path).some((value) => typeof value === "boolean"),
  );
  return (
    isFlag || (schema !== undefined && subschemasAt(schema, path).some((found) => choicesOf(found.schema)))
  );
}
