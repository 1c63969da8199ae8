import { isObject } from "../core/json";
import { cut, plural } from "../core/text";
import { modernize } from "./normalize";
import { branchesOf, choicesOf, flatten, numberOf, requiredOf, typesOf, type Schema } from "./walk";

const MAX_LISTED = 12;
const MAX_DEPTH = 2;

/** What a schema allows, as a phrase: `an integer from 1 to 100`. References are looked up in `root`. */
export function describeSchema(root: Schema, subschema: Schema, depth = 0): string {
  const schema = modernize(flatten(root, subschema));
  const choices = choicesOf(schema);
  if (choices) return choices.length === 1 ? showValue(choices[0]) : `one of ${listSome(choices, showValue)}`;
  const types = typesOf(schema).length > 0 ? typesOf(schema) : impliedTypes(schema);
  const phrases =
    types.length > 0 || depth > MAX_DEPTH
      ? types.map((type) => describeType(root, schema, type, depth))
      : branchesOf(schema)
          .slice(0, MAX_LISTED)
          .map((branch) => describeSchema(root, branch, depth + 1));
  if (phrases.length > 0) return cut([...new Set(phrases)].join(", or "), 400);
  return schema.not === undefined ? "any value" : "another value";
}

/** A value as JSON, short enough for a sentence. */
export function showValue(value: unknown): string {
  return cut(JSON.stringify(value) ?? "nothing", 80);
}

export function listSome<Item>(items: readonly Item[], show: (item: Item) => string = String): string {
  const listed = items.slice(0, MAX_LISTED).map(show).join(", ");
  return items.length > MAX_LISTED ? `${listed} and ${items.length - MAX_LISTED} more` : listed;
}

/** The type that a schema's other keywords speak of, when it declares none. */
export function impliedTypes(schema: Schema): string[] {
  const has = (...keywords: string[]) => keywords.some((keyword) => keyword in schema);
  if (has("properties", "required")) return ["object"];
  if (has("items", "prefixItems", "minItems", "maxItems")) return ["array"];
  if (has("pattern", "format", "minLength", "maxLength")) return ["string"];
  return has("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf") ? ["number"] : [];
}

function describeType(root: Schema, schema: Schema, type: string, depth: number): string {
  const join = (...parts: unknown[]) => parts.filter(Boolean).join(" ");
  switch (type) {
    case "integer":
    case "number":
      return join(
        type === "integer" ? "an integer" : "a number",
        describeRange(schema),
        numberOf(schema.multipleOf) && `in steps of ${schema.multipleOf}`,
      );
    case "string":
      return join(
        "a string",
        describeCount(schema.minLength, schema.maxLength, "character"),
        describeForm(schema),
      );
    case "array":
      return join(
        "an array",
        describeCount(schema.minItems, schema.maxItems, "item"),
        schema.uniqueItems === true && "without repeats",
        isObject(schema.items) &&
          depth < MAX_DEPTH &&
          `(each ${describeSchema(root, schema.items, depth + 1)})`,
      );
    case "object":
      return join(
        "an object",
        describeCount(schema.minProperties, schema.maxProperties, "field"),
        requiredOf(schema).length > 0 && `with ${listSome(requiredOf(schema))}`,
      );
    case "boolean":
      return "true or false";
    default:
      return type;
  }
}

function describeForm({ format, pattern }: Schema): string | undefined {
  const matching = typeof pattern === "string" ? `matching ${cut(pattern, 120)}` : undefined;
  if (typeof format !== "string") return matching;
  // Schema libraries spell a format out as a pattern of hundreds of characters, which helps nobody.
  return matching && !matching.endsWith("…") ? `in ${format} format, ${matching}` : `in ${format} format`;
}

function describeRange(schema: Schema): string {
  const [min, max] = [numberOf(schema.minimum), numberOf(schema.maximum)].map((bound) =>
    // Zod gives every integer the safe range as its bounds.
    Math.abs(bound ?? 0) === Number.MAX_SAFE_INTEGER ? undefined : bound,
  );
  if (min !== undefined && max !== undefined) return `from ${min} to ${max}`;
  const bounds = {
    "of at least": min,
    above: numberOf(schema.exclusiveMinimum),
    "up to": max,
    below: numberOf(schema.exclusiveMaximum),
  };
  return Object.entries(bounds)
    .flatMap(([words, bound]) => (bound === undefined ? [] : `${words} ${bound}`))
    .join(" and ");
}

function describeCount(minimum: unknown, maximum: unknown, unit: string): string | undefined {
  const [min, max] = [numberOf(minimum), numberOf(maximum)];
  if (max === undefined) return min ? `of at least ${plural(min, unit)}` : undefined;
  if (min === max) return `of exactly ${plural(max, unit)}`;
  return min ? `of ${min} to ${plural(max, unit)}` : `of at most ${plural(max, unit)}`;
}
