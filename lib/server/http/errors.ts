import { ApiError, isApiError } from "../../api/errors";
import { outageOf } from "../../store/db/errors";

/** What the caller is told of any error. One that is our own fault is logged, and not told. */
export function toApiError(error: unknown): ApiError {
  if (isApiError(error)) return error;
  const outage = outageOf(error);
  if (outage) return new ApiError(503, `The database is unavailable: ${outage}. Try again in a moment.`, 2);
  console.error(error);
  return new ApiError(500, "toolfault failed to answer. The server's log has the cause.");
}

export function headersOf({ status, retryAfterSeconds }: ApiError): Record<string, string> {
  return {
    ...(retryAfterSeconds !== undefined && { "retry-after": String(retryAfterSeconds) }),
    ...(status === 401 && { "www-authenticate": "Bearer" }),
  };
}

export function errorResponse(thrown: unknown): Response {
  const error = toApiError(thrown);
  return Response.json({ error: error.message }, { status: error.status, headers: headersOf(error) });
}
