import type { CallRow } from "./call-row";
import type { Reader, Transaction } from "./db/database";
import { deleteRows, insertRows, keysOf } from "./db/rows";

/** A query of the calls `c` that have these ids, with their classifications `v`. Undefined for no ids. */
export function selectClassified(db: Reader, project: string, ids: string[]) {
  const keys = keysOf(db, ids);
  return (
    keys &&
    db
      .selectFrom(keys.as("k"))
      .crossJoin("calls as c")
      .leftJoin("verdicts as v", (join) =>
        join.onRef("v.project", "=", "c.project").onRef("v.id", "=", "c.id"),
      )
      .where("c.project", "=", project)
      .whereRef("c.id", "=", "k.id")
  );
}

/** The stored calls that have these ids, by id. */
export async function loadCalls(
  db: Reader,
  project: string,
  ids: Iterable<string>,
): Promise<Map<string, CallRow>> {
  const keys = keysOf(db, ids);
  if (!keys) return new Map();
  const rows = await db
    .selectFrom(keys.as("k"))
    .crossJoin("calls as c")
    .selectAll("c")
    .where("c.project", "=", project)
    .whereRef("c.id", "=", "k.id")
    .execute();
  return new Map(rows.map((row) => [row.id, row]));
}

/** Inserts the calls whose ids are not taken, and gives those. */
export async function insertNewCalls(tx: Transaction, project: string, calls: CallRow[]): Promise<CallRow[]> {
  if (calls.length === 0) return [];
  const rows = await insertRows(tx, "calls", project, calls)
    .onConflict((conflict) => conflict.columns(["project", "id"]).doNothing())
    .returning("id")
    .execute();
  const inserted = new Set(rows.map(({ id }) => id));
  return calls.filter(({ id }) => inserted.has(id));
}

export async function replaceCalls(
  tx: Transaction,
  project: string,
  removed: CallRow[],
  added: CallRow[],
): Promise<void> {
  await deleteRows(
    tx,
    "calls",
    project,
    removed.map(({ id }) => ({ id })),
  );
  await insertNewCalls(tx, project, added);
}

/** A page of a project's calls, in the order of their ids. */
export function callsAfter(db: Reader, project: string, id: string, limit: number): Promise<CallRow[]> {
  return db
    .selectFrom("calls")
    .selectAll()
    .where("project", "=", project)
    .where("id", ">", id)
    .orderBy("id")
    .limit(limit)
    .execute();
}

/** A page of a tool's failures, in the order of calls. */
export function failuresAfter(
  db: Reader,
  project: string,
  tool: string,
  [at, seq, id]: [number, number, string],
  limit: number,
) {
  return (
    db
      .selectFrom("verdicts as v")
      .crossJoin("calls as c")
      .selectAll("c")
      .select(["v.class", "v.groupId", "v.violations"])
      .where((eb) => eb.and({ "v.project": project, "v.tool": tool }))
      .where("v.class", "is not", null)
      // The first comparison is the one that an index can serve.
      .where((eb) => eb(eb.refTuple("v.at", "v.seq"), ">=", eb.tuple(at, seq)))
      .where((eb) => eb(eb.refTuple("v.at", "v.seq", "v.id"), ">", eb.tuple(at, seq, id)))
      .whereRef("c.project", "=", "v.project")
      .whereRef("c.id", "=", "v.id")
      .orderBy("v.at")
      .orderBy("v.seq")
      .orderBy("v.id")
      .limit(limit)
      .execute()
  );
}
