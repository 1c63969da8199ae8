// What analysis reads of a tool, besides samples of its calls.
import type { Reader } from "../db/database";
import { total } from "../db/rows";
import { ALL_TIME } from "../time-buckets";

/** A tool's problems that have failures. `size` counts no further than `sizeLimit`. */
export async function problemsOfTool(db: Reader, project: string, tool: string, sizeLimit: number) {
  const rows = await db
    .selectFrom("problems as p")
    .leftJoin("findings as f", (join) => join.onRef("f.project", "=", "p.project").onRef("f.id", "=", "p.id"))
    .select(["p.id", "p.kind", "p.class", "p.cause", "p.path", "f.id as advisedId"])
    .select((eb) => {
      const failures = eb
        .selectFrom("problemCalls as pc")
        .where("pc.project", "=", project)
        .whereRef("pc.problem", "=", "p.id");
      return [
        eb
          .selectFrom(failures.select("pc.at").limit(sizeLimit).as("few"))
          .select(eb.fn.countAll<number>().as("size"))
          .as("size"),
        failures.select((inner) => inner.fn.max("pc.at").as("at")).as("lastAt"),
      ];
    })
    .where((eb) => eb.and({ "p.project": project, "p.tool": tool }))
    .execute();
  return rows.flatMap(({ size, lastAt, ...problem }) =>
    size && lastAt !== null ? { ...problem, size, lastAt } : [],
  );
}

export function countsByLabel(db: Reader, project: string, tool: string, limit: number) {
  const labels = ["model", "release", "environment", "class"] as const;
  return db
    .selectFrom("rollups")
    .select(labels)
    .select((eb) => total(eb.ref("calls")).as("calls"))
    .where((eb) => eb.and({ project, tool, width: ALL_TIME }))
    .where("calls", ">", 0)
    .groupBy(labels)
    .orderBy((eb) => total(eb.ref("calls")), "desc")
    .limit(limit)
    .execute();
}

/** The tools that have a definition, or were called and never refused as unknown. */
export async function realTools(db: Reader, project: string): Promise<string[]> {
  const refused = db
    .selectFrom("problems")
    .select("tool")
    .where((eb) => eb.and({ project, cause: "unknown_tool" as const }));
  const rows = await db
    .selectFrom("toolVersions")
    .select("tool as name")
    .where("project", "=", project)
    .where("definition", "is not", null)
    .union(
      db.selectFrom("tools").select("name").where("project", "=", project).where("name", "not in", refused),
    )
    .orderBy("name")
    .execute();
  return rows.map(({ name }) => name);
}

/** The ids of a conversation's calls on one side of a call, nearest first. */
export async function idsBeside(
  db: Reader,
  project: string,
  call: { conversation: string; at: number; seq: number; id: string },
  side: "<" | ">",
  limit: number,
) {
  const direction = side === "<" ? "desc" : "asc";
  const rows = await db
    .selectFrom("calls")
    .select("id")
    .where((eb) => eb.and({ project, conversation: call.conversation }))
    // The sums keep the planner off the index of all calls by time.
    .where((eb) =>
      eb(eb.refTuple(eb("at", "+", eb.lit(0)), "seq", "id"), side, eb.tuple(call.at, call.seq, call.id)),
    )
    .orderBy((eb) => eb("at", "+", eb.lit(0)), direction)
    .orderBy("seq", direction)
    .orderBy("id", direction)
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}
