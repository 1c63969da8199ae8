import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isFailureClass, type FailureClass } from "./classes";
import { classify, type ClassifiableCall } from "./classify";
import { OTHER_LANGUAGE_RULES } from "./rules/languages";
import { MESSAGE_RULES, OVERRIDING_RULES } from "./rules/messages";
import { HARNESS_PACKS } from "./rules/packs/list";
import { bestMatch, words, type Rule } from "./rules/rule";
import { RUNTIME_RULES, SHELL_NOTE_RULES } from "./rules/runtime";
import { WEAK_RULES } from "./rules/weak";

const failed = (fields: Partial<ClassifiableCall>) => classify({ tool: "lookup", isError: true, ...fields });

const MESSAGES: Partial<Record<FailureClass, string[]>> = {
  invalid_input: [
    "from and since are mutually exclusive",
    "Please specify a region",
    "Unknown output format: bmp",
    "No address was given",
    "Tool call rejected: size is not a number",
    "Give either a name or a number",
    "The start lies in the past",
    "We do not recognise that unit",
    "Timeout has to be a whole number",
    "NOT NULL constraint failed: pets.name",
    "You cannot divide by zero",
    "La fecha debe ser futura",
    "That is a spreadsheet. Use the SheetEditor to change it.",
    "Please use a shorter name, we need at most ten letters",
    "1 validation error for SearchArgs\ntimeout\n  Field required [type=missing, input_value={}, input_type=dict]",
    '[{"code":"invalid_type","path":["rate_limit"],"message":"Expected number, received string"}]',
    'data/when must match format "date"',
    "TypeError: search() got an unexpected keyword argument 'lang'",
    "Error: the number of items to be exchanged should match",
    "ValueError: time data '31/31' does not match format '%Y-%m-%d'",
    "Request failed with status code 422",
    'syntax error at or near "FORM"',
    "Error: invalid reason",
    "参数错误：城市不能为空",
    "Ungültige Postleitzahl",
  ],
  unknown_tool: [
    "Tool 'get_wether' not found",
    "Outil inconnu",
    "MCP error -32601: Method not found",
    "The requested tool cannot be found",
    "That is not one of the offered tools",
    "MCP error -32602: Tool frobnicate not found",
    "zap is not a valid tool, try one of [a, b].",
  ],
  not_found: [
    "No weather data for Atlantis",
    "There is no invoice 9",
    '"Intro" does not match any chapter',
    "Error: order not found",
    "Error executing tool get_user: user not found",
    "FileNotFoundError: [Errno 2] No such file or directory: 'rate limit.txt'",
    "ENOENT: no such file or directory, open '/srv/timeout/forbidden.txt'",
    '{"ok":false,"error":"channel_not_found"}',
    "404 Client Error: Not Found for url: https://shop.test/unavailable",
    'relation "invoices" does not exist',
    "No customer with id 7",
    "Error: shipping method not found",
    "Lambda function not found",
    "Board b2 does not exist. Create it first.",
    "That sensor is unknown",
    "No shelf is called B9",
    "That part is not in our catalogue",
    "没有查询到订单",
    "The board does not exist, or you lack access to it",
    "We have nothing on file for that plate",
    "This listing is no longer available",
    "ファイルが見つかりません",
    "Файл не найден",
  ],
  precondition: [
    "Another export is in progress",
    "The return period has ended",
    "That seat is taken",
    "The claim is outside the warranty period",
    "Could not acquire the table lock",
    "Stop the machine before resizing it",
    "The meeting clashes with another",
    "The sum is more than the remaining credit",
    "A plan cannot be changed while a trial runs",
    "The project has to be open",
    "The payment was declined",
    "Validation failed: name has already been taken",
    "The booking period for this course ended in May",
    "Voting opens on Monday",
    "You cannot review your own change",
    "not_in_team",
    "The basket is empty",
    "Button b7 was not found in the latest snapshot",
    "Error: non-pending order cannot be modified",
    "Error: insufficient gift card balance to pay for the order",
    "A branch of that name already exists",
    'duplicate key value violates unique constraint "users_email_key"',
    "No open page. Navigate somewhere first.",
    "No replacement was performed, old_str `x = timeout` did not appear verbatim in a.py.",
    "HTTP 409",
    "Worker w1 is not running",
    "库存不足",
  ],
  too_large: [
    "The attachment is bigger than 20 MB",
    "Response body is too large",
    "The API limit is 40 rows",
    "The photo is past the API limit (8MB)",
    "The clip is 80 MB, but the limit is 50",
    "prompt is too long: 250000 tokens",
    "Upload exceeds the maximum size of 5 MB",
    "HTTP 413",
  ],
  timeout: [
    "No reply within 15s",
    "MCP error -32001: Request timed out",
    "page.click: Timeout 30000ms exceeded.",
    "The operation was aborted due to timeout",
    "connect ETIMEDOUT 10.0.0.1:443",
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    raise NotFound()\nhttpx.ReadTimeout',
    "请求超时",
  ],
  rate_limited: [
    "429",
    "Please wait 5 seconds before the next search",
    "HTTP 403: API rate limit exceeded",
    "ThrottlingException: Rate exceeded",
    "You exceeded your current quota",
    "Error 429",
    "The API limit is 40 rows per minute",
    "Model error: [429] not today",
    "本月调用次数已用完",
    "You are out of credits",
  ],
  unavailable: [
    "DNS lookup failed",
    "The worker died",
    "The gateway did not answer",
    "500 Internal Server Error",
    "The connection to the broker dropped",
    "qpdf not found. Please install it.",
    "Mail is not configured",
    "Every connection attempt failed",
    "The index is being upgraded",
    "Firefox binary was not found",
    "Der Dienst ist zurzeit nicht verfügbar",
    "Browser has been closed",
    "no healthy upstream",
    "fetch failed",
    "connect ECONNREFUSED 127.0.0.1:5432",
    "getaddrinfo ENOTFOUND api.shop.test",
    "502 Bad Gateway",
    "MCP error -32000: Connection closed",
    "net::ERR_NAME_NOT_RESOLVED at https://shop.test",
    "API Error: 529 Overloaded",
  ],
  denied: [
    "Session expired",
    "Please sign in",
    "Only admins can archive",
    "Bad credentials",
    "Received 401 from the shop",
    "The bot has not been granted the files scope",
    "The site is blocking automated clients",
    "The archive is password protected",
    "Could not load the default credentials",
    "You are not allowed to see payroll",
    "EACCES: permission denied, open '/etc/x'",
    "Incorrect API key provided",
    "SHOP_API_KEY is not set",
    '{"error":"missing_scope"}',
    "Accès refusé",
  ],
  command_failed: [
    "Exit code 2\nconnection refused; permission denied; not found",
    "Command failed: make all",
    "hg stopped with exit code(255)",
    "Command 'ls x' returned non-zero exit status 2.",
  ],
  internal: [
    "tuple index out of range",
    "list indices must be integers or slices, not str",
    "Cannot read properties of undefined (reading 'id')",
    "'NoneType' object has no attribute 'get'",
    "KeyError: 'total'",
    "Internal server error",
    "Export is not yet implemented",
    "cannot unpack non-sequence float",
    "1 validation error for PriceResponse\ntotal\n  Field required",
    "Error executing tool lookup: 'total'",
    "RangeError: Maximum call stack size exceeded",
    "Output validation error: 'id' is a required property",
  ],
  declined: [
    "That path is denied by your permission settings.",
    "User rejected the call: it would time out",
    "PreToolUse:Write hook error: no writes here",
    "Blocked by policy",
    "Tool call rejected: not on a Friday",
    "The prompt was stopped by the content filter",
  ],
  cancelled: [
    "Not run because an earlier call failed",
    "Interrupted by user",
    "AbortError: This operation was aborted",
    "Exit code 130\n[Request interrupted by user]",
  ],
  unknown: ["Something went wrong", "Line 404 is odd", ""],
};

describe.each(Object.entries(MESSAGES))("%s", (expected, messages) => {
  test.each(messages)("%j", (message) => expect(failed({ message })).toBe(expected));
});

test("a success has no class, whatever it says", () => {
  expect(
    classify({ tool: "lookup", isError: false, message: "not found", stopReason: "max_tokens" }),
  ).toBeUndefined();
});

test("the sender's class comes first, and the stop reason second", () => {
  expect(failed({ class: "expected", stopReason: "max_tokens" })).toBe("expected");
  expect(failed({ stopReason: "max_tokens", httpStatus: 404, message: "Field required" })).toBe("truncated");
});

test.each<[Partial<ClassifiableCall>, FailureClass]>([
  [{ errorCode: "concurrency_limit_reached", httpStatus: 400 }, "rate_limited"],
  [{ errorCode: "insufficient_funds", httpStatus: 402 }, "denied"],
  [{ errorCode: "internal_error", httpStatus: 500 }, "unavailable"],
  [{ errorCode: "idempotency_conflict", httpStatus: 409 }, "precondition"],
  [{ errorCode: "invalid_request", httpStatus: 400 }, "invalid_input"],
  [{ errorCode: "invalid_tool_input" }, "invalid_input"],
  [{ errorCode: "unavailable" }, "unavailable"],
  [{ errorCode: "too_many_requests" }, "rate_limited"],
  [{ errorCode: "execution_time_exceeded" }, "timeout"],
  [{ errorCode: "UND_ERR_HEADERS_TIMEOUT", message: "fetch failed" }, "timeout"],
  [{ errorCode: "-32602", message: "Unknown tool: zap" }, "unknown_tool"],
  [{ httpStatus: 503, message: "page not found" }, "unavailable"],
  [{ httpStatus: 500, message: "Cannot read properties of null" }, "unavailable"],
  [{ httpStatus: 400, message: "That name already exists" }, "precondition"],
  [{ httpStatus: 403, message: "Secondary rate limit" }, "rate_limited"],
])("structure %j is %s", (fields, expected) => expect(failed(fields)).toBe(expected));

test("a shell's output is the command's, even with no exit code", () => {
  expect(failed({ tool: "Bash", message: "curl: connection refused" })).toBe("command_failed");
  expect(failed({ tool: "Bash", message: "Exit code 143\nCommand timed out after 30s" })).toBe("timeout");
  expect(failed({ tool: "stop_shell", message: "That shell is not running" })).toBe("precondition");
});

test.each<[string, string, FailureClass]>([
  ["Bash", "Command contains a redirect that cannot be checked", "declined"],
  ["Bash", "Writing outside the project requires manual approval", "declined"],
  ["Bash", "Exit code 1\nthe deploy requires approval", "command_failed"],
  ["Bash", "spawn /bin/fish ENOENT", "unavailable"],
  ["Bash", "<tool_use_error>The working directory does not exist</tool_use_error>", "not_found"],
  ["Bash", "Please stage the files before you go on.", "command_failed"],
  ["Bash", "try the other script instead", "declined"],
  ["Bash", "Gatekeeper: user rejected the call", "declined"],
  ["BashOutput", "No such shell: 4", "not_found"],
  ["AskUserQuestion", "Answer questions?", "declined"],
  ["mcp__shop__lookup", "no, we should keep the old name", "declined"],
  ["mcp__shop__lookup", "Permission to use mcp__shop__lookup has been denied.", "declined"],
])("in Claude Code, %s saying %j is %s", (tool, message, expected) => {
  expect(failed({ tool, message, source: "claude-code" })).toBe(expected);
});

test.each([
  ["Permission to read bucket reports was denied", "denied"],
  ["Blocked: sender IP is on a blocklist", "denied"],
  ["Command contains invalid characters", "invalid_input"],
  ["Access denied by policy", "denied"],
  ["The request was interrupted by a server restart", "unavailable"],
  ["Command rejected: unknown parameter speed", "invalid_input"],
  ["Contains unsupported syntax", "invalid_input"],
  ["Please give an airport code", "invalid_input"],
  ["I need a valid date, and that one is invalid", "invalid_input"],
])("from a developer's tool, %j is %s, however the tool is named", (message, expected) => {
  for (const tool of ["book_flight", "BookFlight"])
    for (const source of [undefined, "middleware", "otlp:gen-ai"])
      expect(failed({ tool, message, source })).toBe(expected);
  expect(failed({ tool: "mcp__air__BookFlight", message, source: "claude-code" })).toBe(expected);
});

test("only a coding agent's own tools pass on what a person typed", () => {
  const message = "I think we should do the other one";
  expect(failed({ tool: "Bash", message, source: "stream-json" })).toBe("declined");
  expect(failed({ tool: "find_city", message: "I need a bigger map" })).not.toBe("declined");
});

test.each([
  ["send_fax", "send_fax is not registered", "unknown_tool"],
  ["send_fax", "No handler is set up for 'send_fax'", "unknown_tool"],
  ["send_fax", "Could not find `send_fax`. Try send_mail.", "unknown_tool"],
  ["send_fax", "This server does not offer send_fax", "unknown_tool"],
  ["send_fax", "You do not have access to send_fax", "denied"],
  ["shell", "There is no tool called shell", "unknown_tool"],
  ["send_fax", "Error executing tool send_fax: number not found", "not_found"],
  ["send_fax", "client.send_fax is not a function", "internal"],
  ["order", "order not found", "not_found"],
])("the name %s in %j makes it %s", (tool, message, expected) => {
  expect(failed({ tool, message })).toBe(expected);
});

test("a tool's name is no evidence", () => {
  expect(failed({ tool: "mcp__ops__set_timeout", message: "set_timeout: no such job" })).toBe("not_found");
});

test("any failure gets a class", () => {
  const text = fc.string({ unit: "binary" });
  fc.assert(
    fc.property(text, fc.oneof(text, fc.json()), text, (tool, message, errorCode) =>
      isFailureClass(failed({ tool, message, errorCode })),
    ),
    { seed: 1 },
  );
});

test("shuffling the rules changes no class", () => {
  const lists = [
    ...[MESSAGE_RULES, OVERRIDING_RULES, OTHER_LANGUAGE_RULES, WEAK_RULES, RUNTIME_RULES, SHELL_NOTE_RULES],
    ...HARNESS_PACKS.flatMap((pack) => [pack.anyToolRules, pack.builtInToolRules]),
  ] as Rule[][];
  // Two errors in one message match rules of several classes, which is when an order could decide.
  const message = fc.constantFrom(...Object.values(MESSAGES).flat());
  const call = fc.record({
    tool: fc.constantFrom("lookup", "Edit", "Bash"),
    source: fc.constantFrom(undefined, ...HARNESS_PACKS.flatMap((pack) => pack.sources)),
    httpStatus: fc.constantFrom(undefined, undefined, 400, 403),
    message: fc.tuple(message, message).map((pair) => pair.join("; ")),
  });
  const calls = fc.sample(call, { seed: 1, numRuns: 1_000 });
  const expected = calls.map(failed);
  const originals = lists.map((rules) => [...rules]);
  const reorder = (orders: Rule[][]) => lists.forEach((rules, index) => Object.assign(rules, orders[index]));
  const shuffles = fc.tuple(
    ...originals.map((rules) => fc.shuffledSubarray(rules, { minLength: rules.length })),
  );
  try {
    for (const orders of fc.sample(shuffles, { seed: 1, numRuns: 5 })) {
      reorder(orders);
      expect(calls.map(failed)).toEqual(expected);
    }
  } finally {
    reorder(originals);
  }
});

test("rules of equal priority give one class in either order", () => {
  const rules = [
    words({ class: "timeout", priority: 1 }, "slow"),
    words({ class: "denied", priority: 1 }, "slow"),
  ];
  expect([bestMatch(rules, "slow"), bestMatch(rules.toReversed(), "slow")]).toEqual(["denied", "denied"]);
});

test("a source has one pack at most", () => {
  const sources = HARNESS_PACKS.flatMap((pack) => pack.sources);
  expect(sources).toEqual([...new Set(sources)]);
});
