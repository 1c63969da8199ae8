import type { IncomingMessage } from "node:http";
import proxyAddress from "proxy-addr";

/** Set by the server on every request, over whatever the client sent. */
export const ADDRESS_HEADER = "x-toolfault-address";

/** Where a request came from. */
export interface Visitor {
  /** The other end of the connection. */
  peer: string;
  /** The peer, or the address that it forwards for. */
  address: string;
  /** Whether `address` may be a proxy that sends no `X-Forwarded-For`, and so is shared by all visitors. */
  isShared: boolean;
}

const mayBeProxy = proxyAddress.compile(["loopback", "uniquelocal"]);

/** `X-Forwarded-For` is trusted only from loopback or a private network. */
export function visitorOf(headers: Pick<Headers, "get">, isReachedDirectly: boolean): Visitor {
  const peer = headers.get(ADDRESS_HEADER) ?? "";
  const request = {
    socket: { remoteAddress: peer },
    headers: { "x-forwarded-for": headers.get("x-forwarded-for") ?? "" },
  };
  const address = proxyAddress(request as unknown as IncomingMessage, mayBeProxy);
  return { peer, address, isShared: !isReachedDirectly && address === peer && mayBeProxy(peer, 0) };
}
