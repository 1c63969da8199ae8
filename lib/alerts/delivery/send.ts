import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import type { LookupFunction } from "node:net";
import { retryAfterMs } from "../../core/backoff";
import { SECOND } from "../../core/durations";
import type { StoredDestination } from "../../store/alerts/destinations";
import type { Alerting } from "../alerting";
import { FORMATS, type Message, type Notice } from "./formats";
import { addressesOf, RefusedAddress } from "./guard";

export const SEND_TIMEOUT = 10 * SECOND;
const GONE = 410;

export interface SendFailure {
  /** Holds no part of the URL's path and nothing of the answer's body. */
  error: string;
  isFinal?: boolean;
  retryAfterMs?: number;
}

/** One attempt. Undefined if the destination took the notice. */
export async function send(
  alerting: Alerting,
  { kind, url, secret }: StoredDestination,
  notice: Notice,
): Promise<SendFailure | undefined> {
  try {
    const target = new URL(url);
    const addresses = await addressesOf(target, alerting.resolve);
    const message = FORMATS[kind](notice, {
      secret,
      link: alerting.url + notice.alert.page,
      now: alerting.now(),
    });
    const { statusCode = 0, headers } = await post(target, addresses, message);
    if (statusCode >= 200 && statusCode < 300) return undefined;
    const hint = statusCode >= 300 && statusCode < 400 ? ", and redirects are not followed" : "";
    return {
      error: `It answered ${statusCode}${hint}.`,
      isFinal: statusCode === GONE,
      retryAfterMs: retryAfterMs(headers["retry-after"], alerting.now()),
    };
  } catch (error) {
    if (error instanceof RefusedAddress) return { error: `${error.message}.`, isFinal: true };
    const { name, code } = error as NodeJS.ErrnoException;
    return {
      error:
        name === "AbortError"
          ? `It did not answer within ${SEND_TIMEOUT / SECOND} s.`
          : `It could not be reached (${code ?? name}).`,
    };
  }
}

/** Node's own client, because `fetch` cannot be held to addresses that were checked. */
async function post(
  url: URL,
  addresses: LookupAddress[],
  { body, headers }: Message,
): Promise<IncomingMessage> {
  const lookup: LookupFunction = (_host, { all }, done) =>
    all ? done(null, addresses) : done(null, addresses[0]?.address ?? "", addresses[0]?.family);
  const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json", "user-agent": "toolfault" },
    lookup,
    agent: false,
    signal: AbortSignal.timeout(SEND_TIMEOUT),
  });
  const [response] = (await once(request.end(body), "response")) as [IncomingMessage];
  request.on("error", () => {});
  response.destroy();
  return response;
}
