import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { ADDRESS_HEADER } from "./access/visitor";
import { isLoopback, type Settings } from "./settings";

/** The path and query that were asked for, which Next.js does not tell a page. */
export const TARGET_HEADER = "x-toolfault-target";

type Exposure = Pick<Settings, "needsLogin" | "publicUrl">;

/** Why a request must be refused before anything reads it, if it must. */
export function refusalOf(
  headers: { host?: string; origin?: string },
  { needsLogin, publicUrl }: Exposure,
): string | undefined {
  const host = URL.parse(`http://${headers.host ?? ""}`);
  if (!host) return "The Host header is missing or malformed.";
  // With no login, a web page could otherwise point its own name at this machine and read the answers.
  if (!needsLogin && !isLoopback(host.hostname)) {
    return `This server answers only to localhost, not to ${host.hostname}. Start it with --public-url to serve another name.`;
  }
  if (headers.origin === undefined) return undefined;
  const origin = URL.parse(headers.origin);
  const isOwn = origin !== null && (origin.host === host.host || origin.origin === publicUrl?.origin);
  return isOwn ? undefined : "Requests from pages of another origin are refused.";
}

/** Answers a request that must be refused, and readies any other for Next.js. True if it may go on. */
export function passGate(request: IncomingMessage, response: ServerResponse, exposure: Exposure): boolean {
  const policy = contentSecurityPolicy(randomBytes(16).toString("base64"));
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");

  const error = refusalOf(request.headers, exposure);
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
    `script-src 'self' 'nonce-${nonce}'`,
    // Charts and popovers are placed by style attributes.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}
