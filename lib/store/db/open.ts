import { setTimeout as sleep } from "node:timers/promises";
import { connect, disconnect, type Location } from "./connect";
import type { Database, Transaction } from "./database";
import { isConflict } from "./errors";
import { migrate, type Migration } from "./migrate";
import { sessionOn } from "./session";

const MAX_ATTEMPTS = 8;
const TRANSACTION_LIMITS = { maxWait: 30_000, timeout: 120_000 };

export async function openDatabase(location: Location, migrations: Migration[]): Promise<Database> {
  const connections = await connect(location);
  const { engine, reader, reports, writer } = connections;
  const { models, query } = sessionOn(engine, reader);

  async function write<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await writer.$transaction((tx) => work(sessionOn(engine, tx)), TRANSACTION_LIMITS);
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || !isConflict(error)) throw error;
        await sleep(Math.random() * 10 * 2 ** attempt);
      }
    }
  }

  const close = () => disconnect(connections);
  const database = { engine, models, query, reports: sessionOn(engine, reports), write, close };
  try {
    await migrate(database, migrations);
  } catch (error) {
    await close();
    throw error;
  }
  return database;
}
