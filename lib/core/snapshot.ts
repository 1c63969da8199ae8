import { setOwn, type JsonObject } from "./json";
import { LIMITS } from "./limits";
import { toPointer } from "./pointer";
import { defaultRedactor, REDACTED, type Redactor } from "./redact";
import { cut, wellFormed } from "./text";

export interface Snapshot {
  value: unknown;
  /** JSON Pointers of the values that differ from the original. */
  altered: string[];
}

const CUT = "[cut]";

/** Redacts before cutting, so that a cut cannot leave half of a secret unrecognised. */
export function cleanText(text: string, limit: number, redactor: Redactor = defaultRedactor): string {
  return cut(wellFormed(redactor.text(cut(text, limit + 4_096))), limit);
}

/** A bounded, redacted, storable JSON copy of any value. Never throws. */
export function snapshot(original: unknown, redactor: Redactor = defaultRedactor): Snapshot {
  const altered = new Set<string>();
  const path: (string | number)[] = [];
  const ancestors: object[] = [];
  let budget: number = LIMITS.inputSize;

  function changed<T>(replacement: T): T {
    altered.add(toPointer(path));
    return replacement;
  }

  function copy(value: unknown): unknown {
    budget -= 4;
    if (typeof value === "string") return copyText(value);
    if (value === null || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : changed(String(value));
    if (typeof value === "bigint") return changed(String(value));
    if (typeof value !== "object") return changed(`[${typeof value}]`);
    if (ancestors.length >= LIMITS.inputDepth || ancestors.includes(value)) return changed(CUT);
    const depth = path.length;
    ancestors.push(value);
    try {
      if (value instanceof Date) return value.toJSON();
      return Array.isArray(value) ? copyArray(value) : copyObject(value as JsonObject);
    } catch {
      path.length = depth;
      return changed("[unreadable]");
    } finally {
      ancestors.pop();
    }
  }

  function copyText(text: string): string {
    // Short values outlive a long sibling: they are the ones that findings are made of.
    const limit = Math.min(LIMITS.inputStringLength, Math.max(budget / 2, 200));
    const clean = cleanText(text, Math.floor(limit), redactor);
    budget -= clean.length;
    return clean === text ? text : changed(clean);
  }

  function copyArray(items: unknown[]): unknown[] {
    const result: unknown[] = [];
    for (let index = 0; index < items.length; index++) {
      if (budget <= 0) return changed(result);
      path.push(index);
      result.push(copy(items[index]));
      path.pop();
    }
    return result;
  }

  function copyObject(object: JsonObject): JsonObject {
    const result: JsonObject = {};
    for (const key of Object.keys(object)) {
      if (budget <= 0) return changed(result);
      const value = object[key];
      if (value === undefined) continue;
      const cleanKey = cleanText(key, LIMITS.nameLength, redactor);
      budget -= cleanKey.length;
      path.push(cleanKey);
      if (cleanKey !== key) changed(undefined);
      const holdsSecret = value !== null && value !== "" && typeof value !== "boolean";
      setOwn(result, cleanKey, holdsSecret && redactor.isSecretKey(key) ? changed(REDACTED) : copy(value));
      path.pop();
    }
    return result;
  }

  const value = copy(original);
  return { value, altered: [...altered] };
}
