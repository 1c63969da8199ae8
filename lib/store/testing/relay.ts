import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** Stands between a client and its database, and can cut the line or stop forwarding. */
export async function startRelay(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets = new Set<Socket>();
  let hangAt: string | undefined;
  /** What has not been forwarded, while the relay hangs. */
  let held: (() => void)[] | undefined;
  const forward = (action: () => void) => (held ? held.push(action) : action());

  function join(from: Socket, to: Socket): void {
    sockets.add(from.setNoDelay().on("error", () => {}));
    from.on("close", () => forward(() => to.end()));
    from.on("data", (chunk) => {
      if (hangAt && chunk.includes(hangAt)) held ??= [];
      forward(() => to.write(chunk));
    });
  }
  const relay = createServer((inner) => {
    const outer = connect(target);
    join(inner, outer);
    join(outer, inner);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const { port } = relay.address() as AddressInfo;
  url.host = `127.0.0.1:${port}`;

  return {
    url: url.href,
    cut() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
    mend: () => once(relay.listen(port, "127.0.0.1"), "listening"),
    /** Forwards nothing, not even the end of a connection: from now, or from the first message that has `text`. */
    hang(text?: string) {
      if (text) hangAt = text;
      else held ??= [];
    },
    /** Forwards again, starting with what was held. */
    resume() {
      const actions = held ?? [];
      held = hangAt = undefined;
      for (const action of actions) action();
    },
  };
}
