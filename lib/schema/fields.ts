import { canonicalJson, isObject, parseJson } from "../core/json";
import { childPointer, isWithin, pointerSegments } from "../core/pointer";

/** An input as it was stored. */
export interface Recorded {
  input: unknown;
  /** Pointers of values that were cut or redacted. */
  altered?: readonly string[];
}

/** One location that a path matches in an input. The value is undefined if the field was left out. */
export interface Place {
  pointer: string;
  value: unknown;
}

const MAX_PLACES = 200;

/** The places of a path, whose `*` is each item of an array. Altered values are left out. */
export function placesAt({ input, altered = [] }: Recorded, path: string): Place[] {
  let places: Place[] = [{ pointer: "", value: input }];
  for (const segment of pointerSegments(path)) {
    places = places.flatMap((place) => childrenOf(place, segment)).slice(0, MAX_PLACES);
  }
  return places.filter(({ pointer }) => !altered.some((at) => isWithin(pointer, at)));
}

function childrenOf({ pointer, value }: Place, segment: string): Place[] {
  if (segment === "*" && !isObject(value)) {
    const items: unknown[] = Array.isArray(value) ? value.slice(0, MAX_PLACES) : [];
    return items.map((item, index) => ({ pointer: childPointer(pointer, index), value: item }));
  }
  if (value !== undefined && !isObject(value)) return [];
  const child = value && Object.hasOwn(value, segment) ? value[segment] : undefined;
  return [{ pointer: childPointer(pointer, segment), value: child }];
}

/** The values that were sent at a path. */
export function valuesAt(recorded: Recorded, path: string): unknown[] {
  return placesAt(recorded, path).flatMap(({ value }) => (value === undefined ? [] : [value]));
}

/** The paths that an input has, outermost first. */
export function pathsIn(input: unknown): Set<string> {
  const queue = [{ path: "", value: input }];
  for (const { path, value } of queue) {
    if (typeof value !== "object" || value === null) continue;
    const room = Math.min(MAX_PLACES - queue.length, Array.isArray(value) ? 10 : Infinity);
    for (const [key, child] of Object.entries(value).slice(0, Math.max(room, 0))) {
      queue.push({ path: childPointer(path, Array.isArray(value) ? "*" : key), value: child });
    }
  }
  return new Set(queue.slice(1).map(({ path }) => path));
}

/** The path of a pointer into an input: `*` for its array positions. */
export function pathOfPointer(input: unknown, pointer: string): string {
  let path = "";
  let value = input;
  for (const segment of pointerSegments(pointer)) {
    path = childPointer(path, Array.isArray(value) ? "*" : segment);
    value = (value as Record<string, unknown> | null | undefined)?.[segment];
  }
  return path;
}

export interface Change {
  path: string;
  before: unknown;
  after: unknown;
}

/** Where two inputs differ. Arrays of different lengths differ as a whole. */
export function changesBetween(before: unknown, after: unknown, path = ""): Change[] {
  if (isObject(before) && isObject(after)) {
    const own = (object: typeof before, key: string) =>
      Object.hasOwn(object, key) ? object[key] : undefined;
    return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
      changesBetween(own(before, key), own(after, key), childPointer(path, key)),
    );
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return before.flatMap((item, index) => changesBetween(item, after[index], `${path}/*`));
  }
  return isSame(before, after) ? [] : [{ path, before, after }];
}

export const isSame = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === "object" && typeof b === "object" && canonicalJson(a) === canonicalJson(b));

export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const siblingOf = (path: string, name: string): string => childPointer(parentOf(path), name);

/** The last name in a path: `tags` for `/filter/tags/*`. */
export const leafOf = (path: string): string => pointerSegments(path).findLast((name) => name !== "*") ?? "";

export function jsonTypeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** The object or array in a string of JSON, if there is one. */
export function jsonInText(value: unknown): object | undefined {
  if (typeof value !== "string" || !/^[[{]/.test(value.trimStart())) return undefined;
  return parseJson(value) as object | undefined;
}
