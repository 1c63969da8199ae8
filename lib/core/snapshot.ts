import { setOwn, type JsonObject } from "./json";
import { LIMITS } from "./limits";
import { toPointer } from "./pointer";
import { defaultRedactor, REDACTED, withoutSpans, type Redactor } from "./redact";
import { effectiveKey, leavesOf, secretsInList } from "./secrets/fields";
import type { Span } from "./secrets/finder";
import { cut, wellFormed } from "./text";

export interface Snapshot {
  value: unknown;
  /** JSON Pointers of the values that differ from the original. */
  altered: string[];
  /** What was redacted, so that it can be taken out of an error that repeats it. */
  secrets: string[];
}

const CUT = "[cut]";
/** How far past a cut secrets are looked for. */
const READ_PAST_LIMIT = 4_096;

/** Redacts before cutting, so that a cut cannot leave half of a secret unrecognised. */
export function cleanText(text: string, limit: number, redactor: Redactor = defaultRedactor): string {
  return cut(wellFormed(redactor.text(cut(text, limit + READ_PAST_LIMIT))), limit);
}

/** A bounded, redacted, storable JSON copy of any value. Never throws. */
export function snapshot(original: unknown, redactor: Redactor = defaultRedactor): Snapshot {
  const copier = new Copier(redactor);
  const value = copier.copy(original);
  return { value, altered: copier.altered ? [...copier.altered] : [], secrets: copier.secrets };
}

class Copier {
  altered?: Set<string>;
  readonly secrets: string[] = [];
  readonly #redactor: Redactor;
  readonly #path: (string | number)[] = [];
  readonly #ancestors: object[] = [];
  #budget: number = LIMITS.inputSize;

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  /** `key` is the name that says what the value is, and `owner` the object that holds it. */
  copy(value: unknown, key?: string, owner?: JsonObject): unknown {
    this.#budget -= 4;
    if (key !== undefined && this.#redactor.isSecret(key, value)) {
      this.secrets.push(...leavesOf(value));
      return this.#changed(REDACTED);
    }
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
      return Array.isArray(value)
        ? this.#copyArray(value, key, owner)
        : this.#copyObject(value as JsonObject, key);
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
    // Short strings are kept even when a long one has used up the budget, because findings depend on them.
    const limit = Math.min(LIMITS.inputStringLength, Math.max(this.#budget / 2, 200));
    const read = cut(text, Math.floor(limit) + READ_PAST_LIMIT);
    const clean = cut(wellFormed(this.#without(read, this.#redactor.find(read))), Math.floor(limit));
    this.#budget -= clean.length;
    return clean === text ? text : this.#changed(clean);
  }

  #without(text: string, spans: Span[]): string {
    for (const { start, end } of spans) this.secrets.push(text.slice(start, end));
    return withoutSpans(text, spans);
  }

  #copyArray(items: unknown[], key?: string, owner?: JsonObject): unknown[] {
    const result: unknown[] = [];
    const inItems = secretsInList(items, owner, this.#redactor);
    for (let index = 0; index < items.length; index++) {
      if (this.#budget <= 0) return this.#changed(result);
      this.#path.push(index);
      const spans = inItems?.get(index);
      const item = spans ? this.#changed(this.#without(items[index] as string, spans)) : items[index];
      result.push(this.copy(item, key));
      this.#path.pop();
    }
    return result;
  }

  #copyObject(object: JsonObject, ownKey?: string): JsonObject {
    const result: JsonObject = {};
    for (const key of Object.keys(object)) {
      if (this.#budget <= 0) return this.#changed(result);
      const value = object[key];
      if (value === undefined) continue;
      const cleanKey = cleanText(key, LIMITS.nameLength, this.#redactor);
      this.#budget -= cleanKey.length;
      this.#path.push(cleanKey);
      if (cleanKey !== key) this.#changed(undefined);
      setOwn(result, cleanKey, this.copy(value, effectiveKey(key, object, ownKey, this.#redactor), object));
      this.#path.pop();
    }
    return result;
  }
}
