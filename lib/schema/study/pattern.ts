import type { Cause } from "../../core/causes";
import type { FailureClass } from "../../core/classes";
import { leafOf, parentOf, siblingOf, type Recorded } from "../fields";
import type { Violation } from "../violation";
import { placeWith, type Trait } from "./trait";

/** Classes that are studied together, because the same kinds of trait can explain them. */
export type Family = "refused" | "not_found" | "too_large" | "precondition";

/** Undefined where the input is not to blame: a cut-off message, an outage, a denial, a failed command. */
export function familyOf(failureClass: FailureClass): Family | undefined {
  if (failureClass === "invalid_input" || failureClass === "internal" || failureClass === "unknown")
    return "refused";
  if (failureClass === "not_found" || failureClass === "too_large" || failureClass === "precondition")
    return failureClass;
  return undefined;
}

/** What the samples that a pattern was drawn from say for it. */
export interface Support {
  failures: number;
  /** Conversations in which a retry worked that changed this field and no other. */
  fixedAlone: number;
  /** Conversations in which a retry worked that sent the same value in the right form. */
  repaired: number;
  /** Whether the errors name the field, its value or its limit. */
  isNamed: boolean;
  working: number;
  workingWithTrait: number;
}

/** A cause of a tool's failures that its validator does not see, or sees only in part. */
export interface Pattern {
  /** The id of the error group that it explains, or a family for any message. Null corrects the validator. */
  scope: string | null;
  path: string;
  cause: Cause;
  trait: Trait;
  support: Support;
}

export interface GroupedFailure extends Recorded {
  group: string;
  class: FailureClass;
}

/** A failure's violations, given what the validator found and what is known of the tool. */
export function withPatterns(
  failure: GroupedFailure,
  found: Violation[],
  patterns: readonly Pattern[],
): Violation[] {
  if (found.length > 0) {
    return patterns
      .filter(({ scope }) => scope === null)
      .reduce((all, pattern) => corrected(failure, all, pattern), found);
  }
  for (const pattern of patterns) {
    const applies = pattern.scope === failure.group || pattern.scope === familyOf(failure.class);
    const violation = applies && violationOf(failure, pattern);
    if (violation) return [violation];
  }
  return [];
}

/** A refused name and a missing one are one mistake, if retries moved the value from one to the other. */
function corrected(failure: Recorded, found: Violation[], pattern: Pattern): Violation[] {
  const renamed = violationOf(failure, pattern);
  if (!renamed?.sentAs) return found;
  const isPartOfIt = ({ cause, path, sentAs }: Violation) =>
    (cause === "missing_required" && path === pattern.path) ||
    (cause === "misnamed_property" &&
      (path === pattern.path || (sentAs === renamed.sentAs && parentOf(path) === parentOf(pattern.path)))) ||
    (cause === "unexpected_property" && path === siblingOf(pattern.path, renamed.sentAs ?? ""));
  return found.some(isPartOfIt) ? [renamed, ...found.filter((violation) => !isPartOfIt(violation))] : found;
}

function violationOf(failure: Recorded, { path, cause, trait }: Pattern): Violation | undefined {
  const place = placeWith(failure, path, trait);
  const sentAs = "sentAs" in trait ? trait.sentAs : undefined;
  return (
    place && {
      cause,
      path,
      pointer: place.pointer,
      sent: place.value,
      sentAs,
      allowed: allowedBy(trait, path),
    }
  );
}

/** Holds nothing that moves with the samples, since a change to it has stored calls judged again. */
function allowedBy(trait: Trait, path: string): string {
  switch (trait.kind) {
    case "renamed":
      return `a value under the name ${leafOf(path)}`;
    case "wrapped":
      return "the fields themselves, without a wrapper";
    case "json_text":
      return "an object or an array, not JSON inside a string";
    case "null":
    case "empty":
    case "absent":
      return "a value";
    case "present":
      return "left out";
    case "type":
      return withArticle(trait.wanted);
    case "shape":
      return trait.wanted.name;
    case "family":
    case "outside":
      return "another value";
    case "above":
    case "below": {
      const isAbove = trait.kind === "above";
      if (!trait.isStated) return trait.of === "length" ? "shorter" : isAbove ? "smaller" : "larger";
      return `${trait.of === "length" ? "of length " : ""}${isAbove ? "at most" : "at least"} ${trait.limit}`;
    }
  }
}

export const withArticle = (type: string): string => `${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`;
