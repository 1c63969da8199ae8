import type { Scope } from "../../api/filters";
import type { Reader } from "../db/database";
import { total } from "../db/rows";
import { within } from "./filter";

const selectDrops = (db: Reader) =>
  db.selectFrom("drops").select((eb) => ["reason", total(eb.ref("events")).as("events")]);

/** The events that recorders reported lost in the range, by reason. */
export function droppedEvents(db: Reader, scope: Scope) {
  return selectDrops(db)
    .where("project", "=", scope.project)
    .where((eb) => within(eb.ref("reportedAt"), scope))
    .groupBy("reason")
    .orderBy("reason")
    .limit(20)
    .execute();
}

/** The same for every project and all time, the latest to be reported first. */
export function dropsOfProjects(db: Reader) {
  return selectDrops(db)
    .select((eb) => ["project", eb.fn.max("reportedAt").as("lastAt")])
    .groupBy(["project", "reason"])
    .orderBy("lastAt", "desc")
    .orderBy("reason")
    .execute();
}
