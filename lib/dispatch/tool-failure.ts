import { FAILURE_CLASSES, isFailureClass, type FailureClass } from "../core/classes";

export interface ToolFailureOptions {
  /** What the model should do now. It replaces the advice that the class would give. */
  next?: string;
  /** `true`: trying again is safe, even if the tool is not idempotent. `false`: it is pointless. */
  retryable?: boolean;
  retryAfterMs?: number;
  /** The idempotency key that the model chose, which it is told to reuse. */
  idempotencyKey?: string;
  code?: string;
  httpStatus?: number;
  requestId?: string;
  /** Recorded for the developer, and never shown to the model. */
  cause?: unknown;
}

/** A global symbol, so that `instanceof` works across copies of the library, and between ESM and CommonJS. */
const BRAND = Symbol.for("toolfault.ToolFailure");

/** Throw it from a tool to choose the failure's class and what the model is told. */
export class ToolFailure extends Error {
  readonly class: FailureClass;
  readonly next?: string;
  readonly retryable?: boolean;
  readonly retryAfterMs?: number;
  readonly idempotencyKey?: string;
  readonly code?: string;
  readonly httpStatus?: number;
  readonly requestId?: string;

  constructor(failureClass: FailureClass, message: string, options: ToolFailureOptions = {}) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    if (!isFailureClass(failureClass)) {
      throw new TypeError(
        `"${String(failureClass)}" is not a failure class. Use one of: ${FAILURE_CLASSES.join(", ")}.`,
      );
    }
    this.class = failureClass;
    this.next = options.next;
    this.retryable = options.retryable;
    this.retryAfterMs = options.retryAfterMs;
    this.idempotencyKey = options.idempotencyKey;
    this.code = options.code;
    this.httpStatus = options.httpStatus;
    this.requestId = options.requestId;
  }

  static {
    Object.defineProperties(this.prototype, {
      [BRAND]: { value: true },
      name: { value: "ToolFailure", writable: true, configurable: true },
    });
    Object.defineProperty(this, Symbol.hasInstance, {
      value(this: object, value: unknown) {
        if (this !== ToolFailure) return Function.prototype[Symbol.hasInstance].call(this, value);
        return typeof value === "object" && value !== null && BRAND in value;
      },
    });
  }
}
