import { expect, test } from "vitest";
import { addressesOf, RefusedAddress } from "./guard";

// The guard only judges addresses. Nothing here resolves a name or opens a connection.
const resolvingTo =
  (...addresses: string[]) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
const HOOK = new URL("https://hooks.invalid/");

test.each(["169.254.7.7", "::ffff:169.254.7.7", "64:ff9b::a9fe:707", "fe80::7", "fe80::7%eth0"])(
  "refuses a name of which one address is %s",
  (address) => expect(addressesOf(HOOK, resolvingTo("192.0.2.1", address))).rejects.toThrow(RefusedAddress),
);

test.each(["169.254.7.7", "0xa9fe0707", "[fe80::7]"])("refuses the host %s", (host) =>
  expect(addressesOf(new URL(`http://${host}/`), resolvingTo())).rejects.toThrow(RefusedAddress),
);

test.each(["127.0.0.1", "10.0.0.7", "2001:db8::7"])("allows %s", (address) =>
  expect(addressesOf(HOOK, resolvingTo(address))).resolves.toMatchObject([{ address }]),
);
