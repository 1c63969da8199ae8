import { MAX_TIMER_MS } from "../../core/backoff";
import { connect, disconnect, type Location } from "../db/connect";
import type { Transaction } from "../db/database";
import { sessionOn } from "../db/session";

/** One transaction on a connection of its own. Unlike `Database.write` it has no time limit, and runs once. */
export async function inLongTransaction<Result>(
  location: Location,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  const connections = await connect(location);
  const { engine, writer } = connections;
  try {
    const limits = { maxWait: 30_000, timeout: MAX_TIMER_MS };
    return await writer.$transaction((tx) => work(sessionOn(engine, tx)), limits);
  } finally {
    await disconnect(connections);
  }
}
