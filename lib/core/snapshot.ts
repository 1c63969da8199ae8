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
  const copier = new Copier(redactor);
  const value = copier.copy(original);
  return { value, altered: copier.altered ? [...copier.altered] : [] };
}

class Copier {
  altered?: Set<string>;
  readonly #redactor: Redactor;
  readonly #path: (string | number)[] = [];
  readonly #ancestors: object[] = [];
  #budget: number = LIMITS.inputSize;

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  copy(value: unknown): unknown {
    this.#budget -= 4;
    if (typeof value === "string") return this.#copyText(value);
    if (value === null || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : this.#changed(String(value));
    if (typeof value === "bigint") return this.#changed(String(value));
    if (typeof value !== "object") return this.#changed(`[${typeof value}]`);
    const ancestors = this.#ancestors;
    if (ancestors.length >= LIMITS.inputDepth || ancestors.includes(value)) return this.#changed(CUT);
    const depth = this.#path.length;
    ancestors.push(value);
    try {
      if (value instanceof Date) return Date.prototype.toJSON.call(value);
      return Array.isArray(value) ? this.#copyArray(value) : this.#copyObject(value as JsonObject);
    } catch {
      this.#path.length = depth;
      return this.#changed("[unreadable]");
    } finally {
      ancestors.pop();
    }
  }

  #changed<T>(replacement: T): T {
    (this.altered ??= new Set()).add(toPointer(this.#path));
    return replacement;
  }

  #copyText(text: string): string {
    // Short values outlive a long sibling: they are the ones that findings are made of.
    const limit = Math.min(LIMITS.inputStringLength, Math.max(this.#budget / 2, 200));
    const clean = cleanText(text, Math.floor(limit), this.#redactor);
    this.#budget -= clean.length;
    return clean === text ? text : this.#changed(clean);
  }

  #copyArray(items: unknown[]): unknown[] {
    const result: unknown[] = [];
    for (let index = 0; index < items.length; index++) {
      if (this.#budget <= 0) return this.#changed(result);
      this.#path.push(index);
      result.push(this.copy(items[index]));
      this.#path.pop();
    }
    return result;
  }

  #copyObject(object: JsonObject): JsonObject {
    const result: JsonObject = {};
    for (const key of Object.keys(object)) {
      if (this.#budget <= 0) return this.#changed(result);
      const value = object[key];
      if (value === undefined) continue;
      const cleanKey = cleanText(key, LIMITS.nameLength, this.#redactor);
      this.#budget -= cleanKey.length;
      this.#path.push(cleanKey);
      if (cleanKey !== key) this.#changed(undefined);
      const isSecret =
        value !== null && value !== "" && typeof value !== "boolean" && this.#redactor.isSecretKey(key);
      setOwn(result, cleanKey, isSecret ? this.#changed(REDACTED) : this.copy(value));
      this.#path.pop();
    }
    return result;
  }
}
