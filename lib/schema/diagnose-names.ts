import { isObject, parseJson, type JsonObject } from "../core/json";
import { childPointer } from "../core/pointer";
import type { Complaint } from "./complaints";
import { describeSchema, listSome } from "./describe";
import { nameSimilarity, SIMILAR } from "./nearest";
import type { Validator } from "./validator";
import type { Mistake } from "./violation";
import { flatten, propertiesOf, subschemasAt, type Schema } from "./walk";

const MISSING = new Set(["required", "dependentRequired", "dependencies"]);
/** Pairing is quadratic, and an input with more wrong names than this has no one mistake to find. */
const MAX_NAMES = 50;
const MAX_WRAPPERS = 4;

interface Names {
  object: JsonObject;
  declared: Map<string, Schema>;
  missing: Set<string>;
  /** Sent but not declared, whether or not the schema refuses them. */
  strays: Set<string>;
  refused: Set<string>;
}

/** The mistakes behind the missing and refused properties of one object. */
export function diagnoseNames(validator: Validator, complaints: Complaint[]): Mistake[] {
  const root = validator.schema;
  const { pointer, schema } = complaints[0]!;
  const names = gatherNames(root, complaints);
  const { object, declared, missing, strays, refused } = names;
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

  excuseFlattened(root, names);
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
    strays.delete(sentAs);
  }
  for (const name of missing)
    mistakes.push({ cause: "missing_required", pointer: at(name), allowed: describe(name) });
  const fields = [...declared.keys()].filter((name) => !refused.has(name));
  const allowed = fields.length > 0 ? `only ${listSome(fields)}` : "no field of that name";
  for (const name of strays) {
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
  const strays = Object.keys(object).filter((name) => refused.has(name) || !declared.has(name));
  const some = (list: string[]) => new Set(list.slice(0, MAX_NAMES));
  return { object, declared, missing: some(named(true)), strays: some(strays), refused };
}

/** A stray property, such as `params`, that holds what belongs beside it. */
function findWrapper({ object, declared, missing, strays }: Names): string | undefined {
  const belongsOutside = (name: string) =>
    (declared.has(name) || missing.has(name)) && !Object.hasOwn(object, name);
  return [...strays].find((stray) => {
    let inner = object[stray];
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

/** Fields sent beside the missing object that should hold them are part of that one mistake. */
function excuseFlattened(root: Schema, { declared, missing, strays }: Names): void {
  for (const name of missing) {
    for (const inner of Object.keys(propertiesOf(flatten(root, declared.get(name) ?? {}))))
      strays.delete(inner);
  }
}

/** Which stray stands for which absent property: by likeness of name, or else by being the only value that fits. */
function pairNames(
  validator: Validator,
  { object, declared, missing, strays, refused }: Names,
): Map<string, string> {
  const pairs = new Map<string, string>();
  const absent = new Set([...missing, ...declared.keys()].filter((name) => !Object.hasOwn(object, name)));
  const scored = [...strays].flatMap((stray) =>
    [...absent].slice(0, MAX_NAMES * 4).map((name) => ({ stray, name, score: nameSimilarity(stray, name) })),
  );
  const fits = (stray: string, name: string) => {
    const schema = declared.get(name);
    return (
      !schema || !validator.locations.has(schema) || validator.errors(object[stray], schema).length === 0
    );
  };

  const rank = ({ name, score }: (typeof scored)[number]) => score + (missing.has(name) ? 0.2 : 0);
  for (const { stray, name } of scored
    .filter(({ score }) => score >= SIMILAR)
    .sort((a, b) => rank(b) - rank(a))) {
    if (!pairs.has(stray) && absent.delete(name)) pairs.set(stray, name);
  }
  for (const name of missing) {
    if (!absent.has(name)) continue;
    const fitting = [...strays].filter((stray) => !pairs.has(stray) && fits(stray, name));
    const stillMissing = [...missing].filter((other) => absent.has(other));
    const [stray] = fitting;
    if (stray === undefined) continue;
    // As many strays as gaps pair off in order; any other count would be a guess.
    if (fitting.length === stillMissing.filter((other) => fits(stray, other)).length) {
      pairs.set(stray, name);
      absent.delete(name);
    }
  }
  // A stray that the schema allows, standing for an optional property, broke nothing.
  return new Map([...pairs].filter(([stray, name]) => missing.has(name) || refused.has(stray)));
}
