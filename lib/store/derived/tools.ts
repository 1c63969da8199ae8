import { group, max, min } from "d3-array";
import type { CallFacts } from "../../core/classification";
import { bareToolName } from "../../core/tool-name";
import type { Reader, Row, Transaction } from "../db/database";
import { greater, insertRows, isIn, lesser } from "../db/rows";

export function loadTools(
  db: Reader,
  project: string,
  names: string[],
): Promise<Pick<Row<"tools">, "name" | "calls" | "matchers">[]> {
  return db
    .selectFrom("tools")
    .select(["name", "calls", "matchers"])
    .where("project", "=", project)
    .where((eb) => isIn(eb.ref("name"), names))
    .execute();
}

export function allTools(db: Reader, project: string): Promise<Pick<Row<"tools">, "name" | "bareName">[]> {
  return db
    .selectFrom("tools")
    .select(["name", "bareName"])
    .where("project", "=", project)
    .orderBy("name")
    .execute();
}

export async function setMatchers(
  tx: Transaction,
  project: string,
  name: string,
  matchers: string | null,
): Promise<void> {
  await tx
    .updateTable("tools")
    .set({ matchers })
    .where((eb) => eb.and({ project, name }))
    .execute();
}

export async function outdatedProjects(db: Reader, rulesVersion: number): Promise<string[]> {
  const rows = await db
    .selectFrom("tools")
    .select("project")
    .distinct()
    .where("rulesVersion", "<", rulesVersion)
    .execute();
  return rows.map(({ project }) => project);
}

/** Gives the names of the tools that had a lower version. */
export async function raiseRulesVersion(
  tx: Transaction,
  project: string,
  rulesVersion: number,
): Promise<string[]> {
  const rows = await tx
    .updateTable("tools")
    .set({ rulesVersion })
    .where("project", "=", project)
    .where("rulesVersion", "<", rulesVersion)
    .returning("name")
    .execute();
  return rows.map(({ name }) => name);
}

/** Counts calls that were just inserted and deleted. A new tool gets `rulesVersion`. */
export async function countByTool(
  tx: Transaction,
  project: string,
  { added, removed }: { added: CallFacts[]; removed: CallFacts[] },
  rulesVersion: number,
): Promise<void> {
  const rows = [...group(added, ({ tool }) => tool)].map(([name, calls]) => {
    const [firstAt, lastAt] = [min(calls, ({ at }) => at)!, max(calls, ({ at }) => at)!];
    return { name, bareName: bareToolName(name), calls: calls.length, firstAt, lastAt, rulesVersion };
  });
  await insertRows(tx, "tools", project, rows)
    .onConflict((conflict) =>
      conflict.columns(["project", "name"]).doUpdateSet((eb) => ({
        calls: eb("tools.calls", "+", eb.ref("excluded.calls")),
        firstAt: lesser(eb.ref("tools.firstAt"), eb.ref("excluded.firstAt")),
        lastAt: greater(eb.ref("tools.lastAt"), eb.ref("excluded.lastAt")),
      })),
    )
    .execute();
  for (const [name, calls] of group(removed, ({ tool }) => tool)) await uncount(tx, project, name, calls);
}

/** Takes back the first and last times that removed calls gave a tool, and the tool itself if it has no other call. */
async function uncount(tx: Transaction, project: string, name: string, removed: CallFacts[]): Promise<void> {
  const calls = tx.selectFrom("calls").where((eb) => eb.and({ project, tool: name }));
  const [first, last] = [
    calls.select((eb) => eb.fn.min("at").as("at")),
    calls.select((eb) => eb.fn.max("at").as("at")),
  ];
  await tx
    .updateTable("tools")
    .set((eb) => ({
      calls: eb("calls", "-", removed.length),
      // It may be that of a call that has expired.
      firstAt: eb
        .case()
        .when(
          "firstAt",
          "<",
          min(removed, ({ at }) => at)!,
        )
        .then(eb.ref("firstAt"))
        .else(eb.fn.coalesce(first, "firstAt"))
        .end(),
      lastAt: eb.fn.coalesce(last, "lastAt"),
    }))
    .where((eb) => eb.and({ project, name }))
    .execute();
  await tx
    .deleteFrom("tools")
    .where((eb) => eb.and({ project, name }))
    .where("calls", "<=", 0)
    .execute();
}
