import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { ADDRESS_HEADER } from "./access/visitor";
import { IS_DEV } from "./dev-mode";
import { isLoopback, type Settings } from "./settings";

/** The path and query that were asked for, which Next.js does not tell a page. */
export const TARGET_HEADER = "x-toolfault-target";

type OriginSettings = Pick<Settings, "needsLogin" | "publicUrl">;

/** Why the request must be refused, or undefined if it is allowed. */
function refusalReason(
  headers: { host?: string; origin?: string },
  { needsLogin, publicUrl }: OriginSettings,
): string | undefined {
  const host = URL.parse(`http://${headers.host ?? ""}`);
  if (!host) return "The Host header is missing or malformed.";
  // Stops DNS rebinding: with no login, a web page could point its own host name at this machine and read the data.
  if (!needsLogin && !isLoopback(host.hostname)) {
    return `This server answers only to localhost, not to ${host.hostname}. Start it with --public-url to serve another name.`;
  }
  if (headers.origin === undefined) return undefined;
  const origin = URL.parse(headers.origin);
  const isOwn = origin !== null && (origin.host === host.host || origin.origin === publicUrl?.origin);
  return isOwn ? undefined : "Requests from pages of another origin are refused.";
}

/** Sets the security headers, and refuses a request with a foreign `Host` or `Origin`. True if it may go on. */
export function checkOrigin(
  request: IncomingMessage,
  response: ServerResponse,
  settings: OriginSettings,
): boolean {
  const policy = contentSecurityPolicy(randomBytes(16).toString("base64"));
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");

  const error = refusalReason(request.headers, settings);
  if (error) {
    response.writeHead(403, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    return false;
  }
  // Next.js takes the nonce for its scripts from the request.
  request.headers["content-security-policy"] = policy;
  request.headers[ADDRESS_HEADER] = request.socket.remoteAddress;
  request.headers[TARGET_HEADER] = request.url;
  return true;
}

function contentSecurityPolicy(nonce: string): string {
  return [
    "default-src 'self'",
    // Hot reload runs its modules through `eval`.
    `script-src 'self' 'nonce-${nonce}'${IS_DEV ? " 'unsafe-eval'" : ""}`,
    // Charts and popovers are placed by style attributes.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}
