import { isObject } from "../core/json";
import { modernize } from "./normalize";
import {
  allSubschemas,
  branchesOf,
  flatten,
  mapSubschemas,
  propertiesOf,
  requiredOf,
  resolveRef,
  typesOf,
  type Schema,
} from "./walk";

export interface StrictSchema {
  /** What to send with `strict: true`. Only of use when there are no blockers. */
  schema: Schema;
  /** Keywords that the API would refuse. They are stated in the description, and must be checked locally. */
  leftOut: { at: string; keyword: string }[];
  /** What strict mode cannot express at all. */
  blockers: { at: string; reason: string }[];
}

const KEPT = new Set([
  ...["type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf", "$ref"],
  ...["title", "description", "default"],
]);
const FORMATS = new Set<unknown>([
  ...["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"],
]);
const NEEDS_BACKTRACKING = /\(\?<?[=!]|\\[1-9kbB]/;
const MAX_DEPTH = 100;

/** Reported for models up to 5.5, across all the strict tools of one request. */
const REQUEST_LIMITS = { tools: 20, "optional parameters": 24, "parameters with a union type": 16 };

/** Whether strict mode enforces this keyword with this value. */
function isStrictKeyword(keyword: string, value: unknown): boolean {
  if (keyword === "minItems") return value === 0 || value === 1;
  if (keyword === "format") return FORMATS.has(value);
  if (keyword === "pattern")
    return typeof value === "string" && !NEEDS_BACKTRACKING.test(value.replaceAll("\\\\", ""));
  return KEPT.has(keyword);
}

/** The nearest schema that the Messages API accepts with `strict: true`. */
export function toStrictSchema(root: Schema): StrictSchema {
  const result: StrictSchema = { schema: {}, leftOut: [], blockers: [] };
  const $defs: Record<string, Schema> = {};
  const names = new Map<Schema, string>();
  const open = new Set([root]);
  const block = (at: string, reason: string) => void result.blockers.push({ at, reason });

  function convert(original: Schema, at: string, depth: number): Schema {
    if (depth > MAX_DEPTH) return block(at, "it is recursive or nested too deeply") ?? {};
    const { oneOf, ...schema } = modernize(original.allOf ? flatten(root, original) : original);
    if (oneOf) schema.anyOf ??= oneOf;
    const kept = separateUnion(leaveOutRefused(schema, at));
    if (typesOf(kept).includes("object") || kept.properties) close(kept, at);
    const strict = mapSubschemas(kept, (child, step) => convert(child, at + step, depth + 1));
    if (kept.$ref !== undefined) strict.$ref = reference(kept.$ref, at, depth);
    return strict;
  }

  function leaveOutRefused(schema: Schema, at: string): Schema {
    const kept: Schema = {};
    const stated: string[] = [];
    for (const [keyword, value] of Object.entries(schema)) {
      const clashes =
        (keyword === "anyOf" && schema.properties) || (keyword === "items" && schema.prefixItems);
      if (isStrictKeyword(keyword, value) && !clashes) {
        kept[keyword] = value;
        continue;
      }
      result.leftOut.push({ at, keyword });
      const isNoise =
        Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER || (keyword === "pattern" && schema.format);
      if (!isNoise) stated.push(`${keyword}: ${JSON.stringify(value)}`);
    }
    if (stated.length > 0)
      kept.description = [kept.description, `(${stated.join(", ")})`].filter(Boolean).join(" ");
    return kept;
  }

  function close(object: Schema, at: string): void {
    const isMap = object.additionalProperties !== false && Object.keys(propertiesOf(object)).length === 0;
    if (isMap && (at !== "" || isObject(object.additionalProperties)))
      block(at, "it is an object with free-form keys");
    object.properties ??= {};
    object.additionalProperties = false;
  }

  function reference(ref: unknown, at: string, depth: number): string | undefined {
    const target = resolveRef(root, ref);
    if (!target) return block(at, "it has a reference to something outside the schema");
    if (open.has(target.schema)) return block(at, "it is recursive");
    let name = names.get(target.schema);
    if (name === undefined) {
      const wanted = /\w*$/.exec(target.at.slice(-64))![0] || "schema";
      name = [...names.values()].includes(wanted) || wanted in $defs ? `${wanted}_${names.size}` : wanted;
      names.set(target.schema, name);
      open.add(target.schema);
      $defs[name] = convert(target.schema, target.at, depth + 1);
      open.delete(target.schema);
    }
    return `#/$defs/${name}`;
  }

  result.schema = convert(root, "", 0);
  if (names.size > 0) result.schema.$defs = $defs;
  return result;
}

/** The API refuses `type` beside `anyOf`, so it moves into the branches. */
function separateUnion(schema: Schema): Schema {
  if (!schema.anyOf || schema.type === undefined) return schema;
  const { type, ...rest } = schema;
  const withType = (branch: Schema) => (branch.$ref || branch.anyOf ? branch : { type, ...branch });
  return { ...rest, anyOf: branchesOf(schema).map(withType) };
}

/** The reported limits that these strict schemas exceed together. Newer models may allow more. */
export function strictLimitWarnings(schemas: readonly Schema[]): string[] {
  const parts = schemas.flatMap(allSubschemas).map(({ schema }) => schema);
  const counts: typeof REQUEST_LIMITS = {
    tools: schemas.length,
    "optional parameters": parts.flatMap((part) =>
      Object.keys(propertiesOf(part)).filter((name) => !requiredOf(part).includes(name)),
    ).length,
    "parameters with a union type": parts.filter((part) => part.anyOf || typesOf(part).length > 1).length,
  };
  return (Object.keys(counts) as (keyof typeof counts)[])
    .filter((what) => counts[what] > REQUEST_LIMITS[what])
    .map(
      (what) =>
        `Strict mode is used with ${counts[what]} ${what}; some models refuse more than ${REQUEST_LIMITS[what]}.`,
    );
}
