import type { z } from "zod";

/** An error whose message is meant for the caller, with the HTTP status that fits. */
export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

/** By name, because Next.js loads a copy of this module for each bundle. */
export function isApiError(error: unknown): error is ApiError {
  return error instanceof Error && error.name === "ApiError";
}

/** What is wrong, field by field: `limit: must be at most 1000`. */
export function explain(error: z.ZodError): string {
  const reasons = error.issues.map(({ path, message }) =>
    path.length ? `${path.join(".")}: ${message}` : message,
  );
  return reasons.slice(0, 5).join("; ");
}

/** Takes apart what `explain` wrote. Any other message is one rule with no field. */
export function faultsIn(message: string): { field?: string; rule: string }[] {
  return message.split(/; (?=[\w.]+: )/).map((part) => {
    const [, field, rule = part] = /^(\w+)[\w.]*: (.*)$/s.exec(part) ?? [];
    return { field, rule };
  });
}

/** The parsed value, or a 400 that names each bad field. */
export function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new ApiError(400, explain(parsed.error));
  return parsed.data;
}
