import type { Expression } from "kysely";
import type { Database } from "../db/database";
import { eb, type Condition } from "../queries/filter";

/** Pauses every notification to a destination until `until`, on every server. */
export async function holdDestination(
  db: Database,
  destination: string,
  until: number,
  now: number,
): Promise<void> {
  await db.write(async (tx) => {
    await tx.deleteFrom("destinationHolds").where("endsAt", "<=", now).execute();
    await tx
      .insertInto("destinationHolds")
      .values({ destination, endsAt: until })
      .onConflict((conflict) =>
        conflict
          .column("destination")
          .doUpdateSet({ endsAt: until })
          .where("destinationHolds.endsAt", "<", until),
      )
      .execute();
  });
}

export function isNotHeld(destination: Expression<string> | string, now: number): Condition {
  const holds = eb.selectFrom("destinationHolds as h").select("h.endsAt");
  return eb.not(eb.exists(holds.where("h.destination", "=", destination).where("h.endsAt", ">", now)));
}
