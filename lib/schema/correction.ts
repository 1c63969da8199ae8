import { isObject, parseJson } from "../core/json";
import { childPointer, isWithin, pointerSegments } from "../core/pointer";
import type { Checker } from "./checker";
import { exampleCandidates, nearestInRange } from "./example";
import { nearestName } from "./nearest";
import { modernize } from "./normalize";
import type { Violation } from "./violation";
import { choicesOf, subschemasAt, type Schema } from "./walk";

const MAX_TRIES = 12;

/**
 * A value that the schema accepts in place of the offending one, as near to it as can be found. Each
 * candidate is put into the input and checked there. Undefined if none passes.
 */
export function validExample(checker: Checker, input: unknown, violation: Violation): unknown {
  const { pointer: sentAt, name, sent } = violation;
  const pointer = name === undefined ? sentAt : childPointer(sentAt.slice(0, sentAt.lastIndexOf("/")), name);
  const schemas = subschemasAt(checker.schema, pointer).map(({ schema }) => schema);
  const candidates = [
    ...repairsOf(violation, schemas.map(modernize)),
    ...(sent === undefined || sent === null || typeof sent === "object" ? [] : [[sent]]),
    ...schemas.slice(0, MAX_TRIES).flatMap((schema) => exampleCandidates(checker.schema, schema)),
  ];
  return candidates
    .filter((candidate) => candidate !== undefined)
    .slice(0, MAX_TRIES)
    .find((candidate) => {
      const remaining = checker.check(withValue(input, pointerSegments(pointer), candidate));
      // A mistake is reported once for a whole array, so one at the same path in another item may hide this one.
      return !remaining.some((left) => isWithin(left.pointer, pointer) || (left.repeats && hides(left)));
    });

  function hides(left: Violation): boolean {
    return isWithin(left.path, violation.path) && left.repeats! >= (violation.repeats ?? 0);
  }
}

/** What the model most likely meant. */
function repairsOf({ cause, sent, sentAs }: Violation, schemas: Schema[]): unknown[] {
  if (cause === "misnamed_property") return [sent];
  if (cause === "wrapped_input") return isObject(sent) ? [sent[sentAs!]] : [];
  if (typeof sent === "number")
    return [...schemas.map((schema) => nearestInRange(schema, sent)), String(sent)];
  if (typeof sent !== "string") return [];
  const choices = schemas.flatMap((schema) => choicesOf(schema) ?? []).filter((c) => typeof c === "string");
  const parsed = parseJson(sent) ?? parseJson(sent.toLowerCase()) ?? undefined;
  return [nearestName(sent, choices), parsed, sent.trim() || undefined, sent.toUpperCase() || undefined];
}

function withValue(target: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(target)) return target.with(Number(key), withValue(target[Number(key)], rest, value));
  const object = isObject(target) ? target : {};
  return { ...object, [key]: withValue(object[key], rest, value) };
}
