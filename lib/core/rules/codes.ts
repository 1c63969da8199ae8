import type { FailureClass } from "../classes";

/** Error codes that must be looked up. A readable one, such as `rate_limited`, goes through the message rules. */
const CODES: Partial<Record<FailureClass, string>> = {
  invalid_input: `EISDIR ENOTDIR EINVAL ENAMETOOLONG ERR_INVALID_URL -32700 -32600 -32602
    22P02 22007 23502 23514 42601 P2000 unsupported_content_type`,
  unknown_tool: "-32601",
  not_found: "ENOENT ESRCH -32002 P2025 NoSuchKey NoSuchBucket resource_missing",
  precondition: `EEXIST ENOTEMPTY EBUSY 23503 23505 P2002 P2003 SQLITE_CONSTRAINT SQLITE_CONSTRAINT_UNIQUE
    ER_DUP_ENTRY ConditionalCheckFailedException job_not_completed card_declined`,
  too_large:
    "E2BIG EFBIG EMSGSIZE ERR_FS_FILE_TOO_LARGE ERR_STRING_TOO_LONG ERR_CHILD_PROCESS_STDIO_MAXBUFFER",
  timeout: `ETIMEDOUT ESOCKETTIMEDOUT ECONNABORTED UND_ERR_CONNECT_TIMEOUT UND_ERR_HEADERS_TIMEOUT
    UND_ERR_BODY_TIMEOUT -32001 57014 P1008 P2024 execution_time_exceeded`,
  rate_limited: "max_uses_exceeded queue_full SlowDown RESOURCE_EXHAUSTED",
  unavailable: `ECONNREFUSED ECONNRESET ENOTFOUND EAI_AGAIN EHOSTUNREACH ENETUNREACH ENETDOWN EPIPE EPROTO
    ENOSPC EMFILE ENOMEM UND_ERR_SOCKET UND_ERR_CLOSED SQLITE_BUSY 08001 08006 40001 40P01 53300 57P01 57P03
    P1001 P1017 url_not_accessible container_expired`,
  denied: "EACCES EPERM EROFS 28P01 42501 insufficient_credits url_not_allowed",
  internal: "-32603 ERR_MODULE_NOT_FOUND MODULE_NOT_FOUND ERR_ASSERTION",
  cancelled: "ABORT_ERR ERR_CANCELED ECANCELED -32800",
};

export const CLASS_BY_CODE: ReadonlyMap<string, FailureClass> = new Map(
  Object.entries(CODES).flatMap(([failureClass, codes]) =>
    codes.split(/\s+/).map((code) => [code, failureClass as FailureClass] as const),
  ),
);

/** The codes that can be recognised inside a message: system errors and JSON-RPC's. */
export const CODE_IN_TEXT = /\b(?:E[A-Z2_]{3,14}|UND_ERR_[A-Z_]{1,20})\b|-32\d{3}\b/g;

const CLASS_BY_STATUS: Record<number, FailureClass> = {
  401: "denied",
  402: "denied",
  403: "denied",
  404: "not_found",
  407: "denied",
  408: "timeout",
  409: "precondition",
  410: "not_found",
  412: "precondition",
  413: "too_large",
  414: "too_large",
  423: "precondition",
  428: "precondition",
  429: "rate_limited",
  431: "too_large",
  451: "denied",
  499: "cancelled",
  504: "timeout",
  522: "timeout",
  524: "timeout",
};

export function classOfStatus(status: number): FailureClass | undefined {
  if (status < 400 || status > 599) return undefined;
  return CLASS_BY_STATUS[status] ?? (status < 500 ? "invalid_input" : "unavailable");
}

/** A number is a status only beside a word that says so: a bare 404 may be a line or an order. */
export const STATUS_IN_TEXT =
  /(?:\b(?:http(?:\/[\d.]{1,3})?|status|code|error|returned|received|responded with|response|failed)|status_?code|httperror|状态码|http_?status)["'\s:=([]{1,5}([45]\d\d)\b(?![.,-]\d)|(?:(?<=^|: )[[(](?=[45]\d\d ?[\])])|^(?=[45]\d\d(?::| -) ))([45]\d\d)|\b([45]\d\d)[\s:-]{1,3}(?:client error|server error|bad |unauthori|payment req|forbidden|not found|method not|conflict|gone|unprocessable|too many|internal|service un|gateway)/i;
