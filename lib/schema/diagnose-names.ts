import { isObject, parseJson, type JsonObject } from "../core/json";
import { childPointer } from "../core/pointer";
import type { Complaint } from "./complaints";
import { describeSchema, listSome } from "./describe";
import { nameSimilarity, SIMILAR } from "./nearest";
import type { Validator } from "./validator";
import type { Mistake } from "./violation";
import { flatten, propertiesOf, subschemasAt, type Schema } from "./walk";

const MISSING = new Set(["required", "dependentRequired", "dependencies"]);
/** Pairing names is quadratic, so it stops at this many. */
const MAX_NAMES = 50;
const MAX_WRAPPERS = 4;

interface Names {
  object: JsonObject;
  declared: Map<string, Schema>;
  missing: Set<string>;
  /** Sent but not declared, whether or not the schema refuses them. */
  undeclared: Set<string>;
  refused: Set<string>;
}

/** The mistakes behind the missing and refused properties of one object. */
export function diagnoseNames(validator: Validator, complaints: Complaint[]): Mistake[] {
  const root = validator.schema;
  const { pointer, schema } = complaints[0]!;
  const names = gatherNames(root, complaints);
  const { object, declared, missing, undeclared, refused } = names;
  const at = (name: string) => childPointer(pointer, name);
  const describe = (name: string) => describeSchema(root, declared.get(name) ?? {});

  const wrapper = findWrapper(names);
  if (wrapper !== undefined) {
    return [
      {
        cause: "wrapped_input",
        pointer,
        sent: object,
        sentAs: wrapper,
        allowed: describeSchema(root, schema),
      },
    ];
  }

  ignoreFlattenedFields(root, names);
  const mistakes: Mistake[] = [];
  for (const [sentAs, name] of pairNames(validator, names)) {
    const sent = object[sentAs];
    mistakes.push({
      cause: "misnamed_property",
      pointer: at(sentAs),
      sent,
      sentAs,
      name,
      allowed: describe(name),
    });
    missing.delete(name);
    undeclared.delete(sentAs);
  }
  for (const name of missing)
    mistakes.push({ cause: "missing_required", pointer: at(name), allowed: describe(name) });
  const fields = [...declared.keys()].filter((name) => !refused.has(name));
  const allowed = fields.length > 0 ? `only ${listSome(fields)}` : "no field of that name";
  for (const name of undeclared) {
    if (refused.has(name))
      mistakes.push({ cause: "unexpected_property", pointer: at(name), sent: object[name], allowed });
  }
  return mistakes;
}

function gatherNames(root: Schema, complaints: Complaint[]): Names {
  const { pointer, value } = complaints[0]!;
  const object = value as JsonObject;
  const declared = new Map<string, Schema>();
  const complaining = new Set(complaints.map(({ schema }) => schema));
  for (const schema of [...complaining, ...subschemasAt(root, pointer).map((found) => found.schema)]) {
    for (const [name, property] of Object.entries(propertiesOf(schema))) {
      if (!declared.has(name)) declared.set(name, isObject(property) ? property : {});
    }
  }
  const named = (isMissing: boolean) =>
    complaints.filter(({ keyword }) => MISSING.has(keyword) === isMissing).map(({ property }) => property!);
  const refused = new Set(named(false));
  const undeclared = Object.keys(object).filter((name) => refused.has(name) || !declared.has(name));
  const some = (list: string[]) => new Set(list.slice(0, MAX_NAMES));
  return { object, declared, missing: some(named(true)), undeclared: some(undeclared), refused };
}

/** An undeclared property, such as `params`, that wraps the fields which belong at its own level. */
function findWrapper({ object, declared, missing, undeclared }: Names): string | undefined {
  const belongsOutside = (name: string) =>
    (declared.has(name) || missing.has(name)) && !Object.hasOwn(object, name);
  return [...undeclared].find((sentName) => {
    let inner = object[sentName];
    for (let depth = 0; depth < MAX_WRAPPERS; depth++) {
      if (typeof inner === "string") inner = parseJson(inner);
      if (!isObject(inner)) return false;
      const keys = Object.keys(inner);
      if (
        missing.size > 0
          ? keys.some((key) => missing.has(key))
          : keys.length > 0 && keys.every(belongsOutside)
      ) {
        return true;
      }
      if (keys.length !== 1) return false;
      inner = inner[keys[0]!];
    }
    return false;
  });
}

/** Fields sent beside the missing object that should hold them are not reported separately. */
function ignoreFlattenedFields(root: Schema, { declared, missing, undeclared }: Names): void {
  for (const name of missing) {
    for (const inner of Object.keys(propertiesOf(flatten(root, declared.get(name) ?? {}))))
      undeclared.delete(inner);
  }
}

/**
 * Pairs each undeclared property with the missing one that it means: by a similar name, or as the only value
 * that fits.
 */
function pairNames(
  validator: Validator,
  { object, declared, missing, undeclared, refused }: Names,
): Map<string, string> {
  const pairs = new Map<string, string>();
  const absent = new Set([...missing, ...declared.keys()].filter((name) => !Object.hasOwn(object, name)));
  const scored = [...undeclared].flatMap((sentName) =>
    [...absent]
      .slice(0, MAX_NAMES * 4)
      .map((name) => ({ sentName, name, score: nameSimilarity(sentName, name) })),
  );
  const fits = (sentName: string, name: string) => {
    const schema = declared.get(name);
    return (
      !schema || !validator.locations.has(schema) || validator.errors(object[sentName], schema).length === 0
    );
  };

  const rank = ({ name, score }: (typeof scored)[number]) => score + (missing.has(name) ? 0.2 : 0);
  for (const { sentName, name } of scored
    .filter(({ score }) => score >= SIMILAR)
    .sort((a, b) => rank(b) - rank(a))) {
    if (!pairs.has(sentName) && absent.delete(name)) pairs.set(sentName, name);
  }
  for (const name of missing) {
    if (!absent.has(name)) continue;
    const fitting = [...undeclared].filter((sentName) => !pairs.has(sentName) && fits(sentName, name));
    const stillMissing = [...missing].filter((other) => absent.has(other));
    const [sentName] = fitting;
    if (sentName === undefined) continue;
    // If the two counts are equal they are paired in order. Anything else would be a guess.
    if (fitting.length === stillMissing.filter((other) => fits(sentName, other)).length) {
      pairs.set(sentName, name);
      absent.delete(name);
    }
  }
  // An undeclared property that the schema allows is no violation, even if it looks like an optional one.
  return new Map([...pairs].filter(([sentName, name]) => missing.has(name) || refused.has(sentName)));
}
