import pg from "pg";
import { SECOND } from "../../../core/durations";
import type { Session } from "../driver";

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** A connection from the pool. `settings` hold only in a transaction, so a query outside one gets one of its own. */
export async function takeSession(
  pool: pg.Pool,
  settings: string[],
  timeoutMs: number | undefined,
): Promise<Session> {
  const askedAt = performance.now();
  const client = await pool.connect();
  const begin = ["BEGIN", ...settings].join("; ");
  let lost: Error | undefined;
  let statements = 0;

  /** The waits for the pool, for a pooler (at `BEGIN`) and for a lock (at the next statement) share one limit. */
  function nextTimeout(): number | undefined {
    if (timeoutMs === undefined || ++statements > 2) return timeoutMs;
    return Math.max(askedAt + timeoutMs - performance.now(), SECOND);
  }

  async function query(text: string, values: readonly unknown[] = []): Promise<pg.QueryResult> {
    if (lost) throw lost;
    try {
      return await client.query({
        text,
        values: [...values],
        types,
        query_timeout: nextTimeout(),
      } as pg.QueryConfig);
    } catch (error) {
      // After anything but the server's own refusal, the connection's state is unknown.
      if (!(error instanceof pg.DatabaseError)) lost = error as Error;
      throw error;
    }
  }

  async function queryAlone(text: string, values: readonly unknown[]): Promise<pg.QueryResult> {
    try {
      await query(begin);
      return await query(text, values);
    } finally {
      // After a failure, this rolls back.
      if (!lost) await query("COMMIT");
    }
  }

  return {
    begin,
    async run(text, values, inTransaction) {
      const { rows, rowCount } = await (inTransaction || settings.length === 0 ? query : queryAlone)(
        text,
        values,
      );
      return { rows: rows ?? [], numAffectedRows: BigInt(rowCount ?? 0) };
    },
    release: () => client.release(lost),
  };
}
