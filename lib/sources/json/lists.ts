import { isObject, type JsonObject } from "../../core/json";

/** The objects in what should be a list of them. */
export function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}
