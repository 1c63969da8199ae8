import { retryAfterMs } from "../../core/backoff";
import { blameOf, type FailureClass } from "../../core/classes";
import { classify } from "../../core/classify";
import { ToolFailure } from "../tool-failure";
import { parseErrorBody, plainMessageOf, readStart } from "./error-body";

/** What an API's error code means. It outranks the status and what the body says of retrying. */
export interface ErrorCodeRule {
  class: FailureClass;
  next?: string;
  retryable?: boolean;
}

export type ErrorCodes = Readonly<Record<string, ErrorCodeRule | FailureClass>>;

export interface ResponseFailureOptions {
  /** What to call the API in front of the model. */
  service?: string;
  codes?: ErrorCodes;
  /** The key that the model chose, if it is not in the tool's `idempotencyKeyField`. */
  idempotencyKey?: string;
}

/** Server errors that a retry cannot fix. */
const PERMANENT_STATUSES = new Set([501, 505]);
const REQUEST_ID_HEADERS = ["x-request-id", "request-id", "x-amzn-requestid", "x-correlation-id"];

/** Turns a failed response into a failure to throw: `if (!response.ok) throw await failureFromResponse(response)`. */
export async function failureFromResponse(
  response: Response,
  { service = "The service", codes = {}, idempotencyKey }: ResponseFailureOptions = {},
): Promise<ToolFailure> {
  const { status, headers } = response;
  const text = await readStart(response);
  const body = parseErrorBody(text);
  const listed = body.code !== undefined && Object.hasOwn(codes, body.code) ? codes[body.code] : undefined;
  const rule = typeof listed === "string" ? { class: listed } : listed;
  const failureClass = rule?.class ?? classOfResponse(status, body.code, body.message);
  const isOwnFault = blameOf(failureClass) === "input";
  const message = body.message ?? (isOwnFault ? plainMessageOf(text) : undefined);
  const details = isOwnFault && body.details ? ` Details: ${body.details}` : "";
  const answer = `${service} answered HTTP ${status}${body.code ? ` (${body.code})` : ""}`;
  return new ToolFailure(failureClass, `${answer}${message ? `: ${message}` : "."}${details}`, {
    next: rule?.next,
    retryable: rule?.retryable ?? body.retryable ?? (PERMANENT_STATUSES.has(status) ? false : undefined),
    retryAfterMs: retryAfterMs(headers.get("retry-after"), Date.now()) ?? body.retryAfterMs,
    idempotencyKey,
    code: body.code,
    httpStatus: status,
    requestId:
      body.requestId ?? REQUEST_ID_HEADERS.map((name) => headers.get(name)).find(Boolean) ?? undefined,
    cause: `HTTP ${status} from ${response.url.split("?")[0] || "the service"}\n${text}`,
  });
}

function classOfResponse(httpStatus: number, errorCode?: string, message?: string): FailureClass {
  const failureClass = classify({ tool: "", isError: true, httpStatus, errorCode, message }) ?? "unknown";
  // A bug in the service is, to the tool that calls it, an outage.
  return httpStatus >= 500 && (failureClass === "internal" || failureClass === "unknown")
    ? "unavailable"
    : failureClass;
}
