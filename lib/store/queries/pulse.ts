import type { Reader } from "../db/database";
import { total } from "../db/rows";

/** A stamp that changes when anything that a project's pages show does. */
export async function pulseOf(db: Reader, project: string): Promise<string> {
  const parts = await Promise.all([
    db.selectFrom("projects").select(["receivedAt", "revision"]).where("name", "=", project).execute(),
    db
      .selectFrom("tools")
      .select((eb) => total(eb.ref("calls")).as("calls"))
      .where("project", "=", project)
      .execute(),
    db
      .selectFrom("jobs")
      .select((eb) => eb.fn.countAll().as("jobs"))
      .where("project", "=", project)
      .execute(),
    db
      .selectFrom("alerts")
      .select((eb) => ["state", eb.fn.countAll().as("alerts")])
      .where("project", "=", project)
      .groupBy("state")
      .orderBy("state")
      .execute(),
    db
      .selectFrom("alertDeliveries")
      .select((eb) => ["state", total(eb.ref("attempts")).as("attempts")])
      .where("project", "=", project)
      .groupBy("state")
      .orderBy("state")
      .execute(),
  ]);
  return parts.flatMap((rows) => rows.flatMap(Object.values)).join(" ");
}
