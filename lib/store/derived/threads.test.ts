import { sql } from "kysely";
import { expect, it } from "vitest";
import { callsById } from "../queries/classified-calls";
import { onEachEngine } from "../testing/engines";
import { projectIn, success } from "../testing/events";
import { loadWindows } from "./threads";
import { query } from "../testing/query";

onEachEngine("looking calls up", (store) => {
  it("reads no others, though PostgreSQL has no statistics yet", async ({ skip }) => {
    const counted = sql`
      SELECT seq_tup_read + idx_tup_fetch AS calls FROM pg_stat_xact_user_tables WHERE relname = 'calls'`;
    const counters = await query(store.db, counted).catch(() => []);
    skip(counters.length === 0, "only PostgreSQL counts the rows that it reads");

    const { project, send } = projectIn(store.db);
    const calls = Array.from({ length: 5_000 }, (_, index) =>
      success({ conversation: `c${index}`, input: "x".repeat(500) }),
    );
    for (let start = 0; start < calls.length; start += 1_000) await send(calls.slice(start, start + 1_000));
    const some = calls.slice(0, 5);
    await store.db.write(async (tx) => {
      const [before] = await query(tx, counted);
      expect(await loadWindows(tx, project, some)).toHaveLength(5);
      expect(
        await callsById(
          tx,
          project,
          some.map(({ id }) => id),
        ),
      ).toHaveLength(5);
      const [after] = await query(tx, counted);
      expect(after.calls - before.calls).toBe(10);
    });
  });
});
