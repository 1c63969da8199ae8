import { isObject, type JsonObject } from "../core/json";
import { childPointer, pointerSegments, valueAt } from "../core/pointer";

/** A JSON Schema of any draft. It comes from outside, so no keyword can be trusted to be well formed. */
export type Schema = JsonObject;

/** A subschema, and the JSON Pointer at which it stands in the root schema. */
export interface Located {
  schema: Schema;
  at: string;
}

const ONE_SCHEMA = new Set([
  ...["items", "additionalItems", "unevaluatedItems", "contains", "not", "if", "then", "else"],
  ...["additionalProperties", "unevaluatedProperties", "propertyNames"],
]);
const SCHEMA_LIST = new Set(["allOf", "anyOf", "oneOf", "prefixItems", "items"]);
const SCHEMA_MAP = new Set([
  ...["properties", "patternProperties", "dependentSchemas", "dependencies"],
  ...["$defs", "definitions"],
]);

/** A shallow copy in which each direct subschema is replaced. `step` is its pointer from `schema`. */
export function mapSubschemas(schema: Schema, replace: (child: Schema, step: string) => unknown): Schema {
  const visit = (child: unknown, step: string) => (isObject(child) ? replace(child, step) : child);
  const mapKeyword = (keyword: string, value: unknown): unknown => {
    const step = childPointer("", keyword);
    if (Array.isArray(value)) {
      return SCHEMA_LIST.has(keyword) ? value.map((item, i) => visit(item, `${step}/${i}`)) : value;
    }
    if (SCHEMA_MAP.has(keyword) && isObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, visit(v, childPointer(step, k))]));
    }
    return ONE_SCHEMA.has(keyword) ? visit(value, step) : value;
  };
  return Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, mapKeyword(key, value)]));
}

/** The schema and everything nested in it, without following references. */
export function allSubschemas(root: Schema): Located[] {
  const found: Located[] = [{ schema: root, at: "" }];
  const seen = new Set([root]);
  for (const { schema, at } of found) {
    mapSubschemas(schema, (child, step) => {
      if (!seen.has(child)) found.push({ schema: child, at: at + step });
      seen.add(child);
    });
  }
  return found;
}

const namesByRoot = new WeakMap<Schema, Map<string, Located>>();

/** Subschemas by the `$id` or anchor under which a reference can name them. */
function namedSubschemas(root: Schema): Map<string, Located> {
  let names = namesByRoot.get(root);
  if (names) return names;
  namesByRoot.set(root, (names = new Map()));
  for (const located of allSubschemas(root)) {
    const { $id, id, $anchor, $dynamicAnchor } = located.schema;
    for (const name of [$id, id]) if (typeof name === "string") names.set(name.replace(/#$/, ""), located);
    for (const name of [$anchor, $dynamicAnchor])
      if (typeof name === "string") names.set(`#${name}`, located);
  }
  return names;
}

/** What a reference points at within `root`. Undefined for a remote or dangling one: nothing is fetched. */
export function resolveRef(root: Schema, ref: unknown): Located | undefined {
  if (typeof ref !== "string") return undefined;
  const [base = "", fragment = ""] = ref.split("#");
  const start = base ? namedSubschemas(root).get(base) : { schema: root, at: "" };
  if (!start) return undefined;
  if (fragment && !fragment.startsWith("/")) return namedSubschemas(root).get(`#${fragment}`);
  const pointer = decodeFragment(fragment);
  const target = valueAt(start.schema, pointer);
  if (typeof target === "boolean") return { schema: target ? {} : { not: {} }, at: start.at + pointer };
  return isObject(target) ? { schema: target, at: start.at + pointer } : undefined;
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

/** `start` and all that it reaches, each once, through references and the given list keywords. */
function reach(root: Schema, start: readonly Located[], keywords: readonly string[]): Located[] {
  const found = new Map(start.map((located) => [located.schema, located]));
  for (const { schema, at } of found.values()) {
    const next = keywords.flatMap((keyword) =>
      listOf(schema[keyword]).map((child, index) => ({ schema: child, at: `${at}/${keyword}/${index}` })),
    );
    for (const located of [resolveRef(root, schema.$ref), ...next]) {
      if (located && isObject(located.schema) && !found.has(located.schema)) {
        found.set(located.schema, { schema: located.schema, at: located.at });
      }
    }
  }
  return [...found.values()];
}

/** One schema with the keywords of its `$ref` and `allOf` folded in. Good for describing, not for validating. */
export function flatten(root: Schema, schema: Schema): Schema {
  if (schema.$ref === undefined && schema.allOf === undefined) return schema;
  const parts = reach(root, [{ schema, at: "" }], ["allOf"]).map((part) => part.schema);
  const { $ref, allOf, ...merged } = parts.reduceRight<Schema>((all, part) => ({ ...all, ...part }), {});
  if (merged.properties) {
    merged.properties = Object.fromEntries(parts.flatMap((part) => Object.entries(propertiesOf(part))));
  }
  if (merged.required) merged.required = [...new Set(parts.flatMap(requiredOf))];
  return merged;
}

/**
 * Every subschema that applies to the value at `path`, through references, `allOf` and each branch of a
 * union. Array positions are numbers or `*`.
 */
export function subschemasAt(root: Schema, path: string): Located[] {
  const expand = (start: Located[]) => reach(root, start, ["allOf", "anyOf", "oneOf"]);
  return pointerSegments(path).reduce(
    (parents, segment) => expand(parents.flatMap((parent) => childOf(parent, segment))),
    expand([{ schema: root, at: "" }]),
  );
}

function childOf({ schema, at }: Located, segment: string): Located[] {
  const steps = [childPointer("/properties", segment)];
  if (/^(\*|\d+)$/.test(segment)) {
    steps.push(`/prefixItems/${segment}`, Array.isArray(schema.items) ? `/items/${segment}` : "/items");
  }
  for (const step of [...steps, "/additionalProperties"]) {
    const child = valueAt(schema, step);
    if (isObject(child)) return [{ schema: child, at: at + step }];
  }
  return [];
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

const isText = (value: unknown): value is string => typeof value === "string";

export function propertiesOf(schema: Schema): JsonObject {
  return isObject(schema.properties) ? schema.properties : {};
}

export function requiredOf(schema: Schema): string[] {
  return listOf(schema.required).filter(isText);
}

export function typesOf(schema: Schema): string[] {
  return [schema.type].flat().filter(isText);
}

/** The alternatives of a union; none if the schema is not one. */
export function branchesOf(schema: Schema): Schema[] {
  return listOf(schema.anyOf ?? schema.oneOf).filter(isObject);
}

/** The values that `enum` or `const` allow, if the schema has either. */
export function choicesOf(schema: Schema): unknown[] | undefined {
  if (Object.hasOwn(schema, "const")) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}
