import type { ErrorCodeRule, ErrorCodes } from "./failure-from-response";

const FIX_KEY: ErrorCodeRule = {
  class: "denied",
  retryable: false,
  next: "Do not retry. Tell the user that the Sume API key must be fixed.",
};
const ADD_FUNDS: ErrorCodeRule = {
  class: "denied",
  retryable: false,
  next: "Do not retry. Tell the user that the Sume account needs funds.",
};
const WAIT_FOR_A_JOB: ErrorCodeRule = {
  class: "rate_limited",
  retryable: false,
  next: "Nothing was charged. Wait for a running job to end, then submit again.",
};

/** The error codes of the Sume API. Mark a tool `idempotent` only if it sends `idempotencyKey`: a new key bills a new job. */
export const SUME_CODES: ErrorCodes = {
  invalid_request: "invalid_input",
  bad_request: "invalid_input",
  not_found: "not_found",
  unauthorized: FIX_KEY,
  open_key_route_not_allowed: FIX_KEY,
  insufficient_funds: ADD_FUNDS,
  insufficient_credits: ADD_FUNDS,
  concurrency_limit_reached: WAIT_FOR_A_JOB,
  queue_full: WAIT_FOR_A_JOB,
  rate_limited: "rate_limited",
  internal_error: "unavailable",
  database_busy: "unavailable",
  provider_capacity_exceeded: "unavailable",
  idempotency_conflict: {
    class: "precondition",
    next: "That key was used with another request. Send the first request again, or choose a new key for a new job.",
  },
  job_not_completed: {
    class: "precondition",
    next: "Poll the job's status, and ask for its result once it has completed.",
  },
};
