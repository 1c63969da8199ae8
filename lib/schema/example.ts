import RandExp from "randexp";
import { isObject } from "../core/json";
import { impliedTypes } from "./describe";
import { modernize } from "./normalize";
import {
  branchesOf,
  choicesOf,
  flatten,
  listOf,
  numberOf,
  propertiesOf,
  requiredOf,
  typesOf,
  type Schema,
} from "./walk";

const MAX_PARTS = 200;
const MAX_LENGTH = 200;
const BY_FORMAT: Record<string, string> = {
  date: "2030-01-31",
  time: "09:30:00Z",
  "date-time": "2030-01-31T09:30:00Z",
  duration: "P3D",
  email: "name@example.com",
  hostname: "example.com",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uri: "https://example.com/page",
  uuid: "123e4567-e89b-42d3-a456-426614174000",
};

/** Values that are likely to fit a subschema of `root`, best first. Check one before showing it. */
export function exampleCandidates(root: Schema, subschema: Schema): unknown[] {
  let parts = 0;

  function candidates(original: unknown): unknown[] {
    if (!isObject(original) || ++parts > MAX_PARTS) return [];
    const schema = modernize(flatten(root, original));
    const given = [...listOf(schema.examples), schema.default].filter((value) => value != null);
    const choices = choicesOf(schema);
    if (choices) return [...given, ...choices.slice(0, 3)];
    const types = typesOf(schema).length > 0 ? typesOf(schema) : impliedTypes(schema);
    const made = [...types.map((type) => make(schema, type)), ...branchesOf(schema).flatMap(candidates)];
    return [...given, ...made.filter((value) => value != null), ...(made.length === 0 ? ["text"] : [null])];
  }

  function make(schema: Schema, type: string): unknown {
    if (type === "string") return makeText(schema);
    if (type === "number" || type === "integer") return nearestInRange(schema, 1);
    if (type === "boolean") return true;
    if (type === "object") {
      return Object.fromEntries(
        requiredOf(schema).map((name) => [name, candidates(propertiesOf(schema)[name] ?? {})[0]]),
      );
    }
    if (type !== "array") return null;
    const tuple = listOf(schema.prefixItems);
    const length = Math.min(numberOf(schema.minItems) ?? (tuple.length || 1), MAX_PARTS);
    return Array.from({ length }, (_, index) => candidates(tuple[index] ?? schema.items ?? {})[0]);
  }

  return candidates(subschema);
}

/** The number closest to `wanted` that the bounds and step of a 2020-12 schema allow. */
export function nearestInRange(schema: Schema, wanted: number): number {
  const step = numberOf(schema.multipleOf) ?? (typesOf(schema).includes("integer") ? 1 : undefined);
  const above = numberOf(schema.exclusiveMinimum) ?? -Infinity;
  const below = numberOf(schema.exclusiveMaximum) ?? Infinity;
  const margin = step ?? Math.min(1, (below - above) / 2);
  const low = Math.max(numberOf(schema.minimum) ?? -Infinity, wanted <= above ? above + margin : -Infinity);
  const high = Math.min(numberOf(schema.maximum) ?? Infinity, wanted >= below ? below - margin : Infinity);
  const clamped = Math.min(Math.max(wanted, low), high);
  if (!step) return clamped;
  const round = clamped === low ? Math.ceil : clamped === high ? Math.floor : Math.round;
  return Number((round(clamped / step) * step).toPrecision(12));
}

function makeText({ format, pattern, minLength, maxLength }: Schema): string | undefined {
  if (typeof format === "string" && Object.hasOwn(BY_FORMAT, format)) return BY_FORMAT[format];
  if (typeof pattern === "string") return textMatching(pattern);
  return "text".padEnd(Math.min(numberOf(minLength) ?? 0, MAX_LENGTH), "x").slice(0, numberOf(maxLength));
}

function textMatching(pattern: string): string | undefined {
  // Repeats multiply, so only a pattern with few and small counts is expanded.
  const size = (pattern.match(/(?<=\{)\d+/g) ?? []).reduce((total, count) => total + Number(count), 0);
  if (size > MAX_LENGTH || pattern.length > 2 * MAX_LENGTH || /\\[1-9]/.test(pattern)) return undefined;
  try {
    const generator = new RandExp(pattern);
    let draws = 0;
    generator.randInt = (from, to) => {
      if (++draws > MAX_LENGTH * 4) throw new RangeError("The example is too long.");
      return Math.min(from === 0 ? 1 : from, to);
    };
    return generator.gen();
  } catch {
    return undefined;
  }
}
