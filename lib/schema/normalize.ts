import { isObject } from "../core/json";
import { cut } from "../core/text";
import { canBacktrackForever } from "./patterns";
import { listOf, mapSubschemas, resolveRef, typesOf, type Schema } from "./walk";

export interface Normalized {
  /** Draft 2020-12, with every reference in the form `#/$defs/N`. */
  schema: Schema;
  /** Each subschema of `schema`, with its JSON Pointer. */
  locations: Map<Schema, string>;
  notes: Set<string>;
  /** Whether a constraint had to be left out. */
  partial: boolean;
}

const MAX_SUBSCHEMAS = 5_000;
const MAX_DEPTH = 100;
const JSON_TYPES = new Set(["string", "number", "integer", "boolean", "object", "array", "null"]);
const IRRELEVANT = ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$async"];
const HOISTED = ["$defs", "definitions", "$dynamicRef", "$recursiveRef"];
/** Steps to a subschema that applies to the same value as its parent. */
const SAME_VALUE = /^\/(allOf|anyOf|oneOf|not|if|then|else|dependentSchemas|dependencies)(\/|$)/;

/**
 * Rewrites a schema of draft 4, 7 or 2020-12 into one that Ajv can compile and that ends on every input.
 * Throws if it is too large.
 */
export function normalize(root: Schema, canMatch: (pattern: string) => boolean): Normalized {
  const result: Normalized = { schema: {}, locations: new Map(), notes: new Set(), partial: false };
  const targets = new Map<Schema, number>();
  let size = 0;

  function leaveOut(note: string): void {
    result.notes.add(note);
    result.partial = true;
  }

  function convert(original: Schema, at: string, depth: number): Schema {
    if (++size > MAX_SUBSCHEMAS) throw new Error(`it has more than ${MAX_SUBSCHEMAS} parts`);
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    const modern = modernize(original);
    hoistReference(modern, original.$ref ?? original.$dynamicRef ?? original.$recursiveRef);
    dropUnknownTypes(modern);
    dropUnsafePatterns(modern);
    const schema = mapSubschemas(modern, (child, step) => convert(child, at + step, depth + 1));
    result.locations.set(schema, at);
    return schema;
  }

  function hoistReference(schema: Schema, ref: unknown): void {
    delete schema.$ref;
    if (ref === undefined) return;
    const target = resolveRef(root, ref)?.schema;
    if (!target)
      return leaveOut(`The reference ${quote(ref)} is not within the schema, and is not followed.`);
    if (!targets.has(target)) targets.set(target, targets.size);
    schema.$ref = `#/$defs/${targets.get(target)}`;
  }

  function dropUnknownTypes(schema: Schema): void {
    if (schema.type === undefined) return;
    const types = typesOf(schema);
    if (types.length > 0 && types.every((type) => JSON_TYPES.has(type))) return;
    leaveOut(`The type ${quote(schema.type)} is not a JSON Schema type, and is not checked.`);
    delete schema.type;
  }

  function isUsable(pattern: string, coveredByFormat = false): boolean {
    if (canBacktrackForever(pattern)) {
      result.notes.add(`The pattern ${quote(pattern)} can backtrack for ever in most validators.`);
    }
    if (canMatch(pattern)) return true;
    if (coveredByFormat) result.partial = true;
    else leaveOut(`The pattern ${quote(pattern)} is malformed or needs backtracking, and is not checked.`);
    return false;
  }

  function dropUnsafePatterns(schema: Schema): void {
    const { pattern, patternProperties, format } = schema;
    if (typeof pattern === "string" && !isUsable(pattern, format !== undefined)) delete schema.pattern;
    if (isObject(patternProperties) && !Object.keys(patternProperties).every((key) => isUsable(key))) {
      delete schema.patternProperties;
      delete schema.additionalProperties;
    }
  }

  result.schema = convert(root, "", 0);
  const $defs: Record<string, Schema> = {};
  for (const [target, index] of targets) $defs[index] = convert(target, `/$defs/${index}`, 0);
  if (targets.size > 0) result.schema.$defs = $defs;
  if (breakEndlessReferences(result.schema, Object.values($defs))) {
    leaveOut("A reference leads back to itself for ever, and is not followed.");
  }
  return result;
}

/** A shallow copy with the keywords of older drafts and OpenAPI in their 2020-12 form. */
export function modernize(original: Schema): Schema {
  const schema = { ...original };
  for (const keyword of [...IRRELEVANT, ...HOISTED, "nullable"]) delete schema[keyword];
  if (original.nullable === true && original.type !== undefined) {
    schema.type = [...new Set([...typesOf(original), "null"])];
  }
  for (const [exclusive, inclusive] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (typeof schema[exclusive] !== "boolean") continue;
    delete schema[exclusive];
    if (original[exclusive] && schema[inclusive] !== undefined) {
      schema[exclusive] = schema[inclusive];
      delete schema[inclusive];
    }
  }
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    schema.items = schema.additionalItems ?? true;
  }
  delete schema.additionalItems;
  if (typeof schema.required === "boolean") delete schema.required;
  if (listOf(schema.enum).length === 0) delete schema.enum;
  return schema;
}

/** Removes references that come back to a schema without descending into the input. */
function breakEndlessReferences(root: Schema, starts: Schema[]): boolean {
  const open = new Set<Schema>();
  const done = new Set<Schema>();
  let broke = false;
  function visit(schema: Schema): void {
    if (done.has(schema)) return;
    open.add(schema);
    const target = resolveRef(root, schema.$ref)?.schema;
    if (target && open.has(target)) {
      delete schema.$ref;
      broke = true;
    } else if (target) visit(target);
    mapSubschemas(schema, (child, step) => SAME_VALUE.test(step) && visit(child));
    open.delete(schema);
    done.add(schema);
  }
  starts.forEach(visit);
  return broke;
}

const quote = (value: unknown): string => cut(JSON.stringify(value), 80);
