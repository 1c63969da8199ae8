import { group } from "d3-array";
import sql from "sql-template-tag";
import { LIMITS } from "../../core/limits";
import { bareToolName, OTHER_TOOLS } from "../../core/tool-name";
import type { CallRow } from "../call-row";
import type { Table } from "../db/table";
import { oneOf } from "../db/clauses";
import type { Reader, Transaction } from "../db/database";
import { RULES_VERSION } from "../derive/judge";
import { requestRebuild } from "../derive/rebuild";

interface ToolRow {
  name: string;
  bareName: string;
  calls: number;
  firstAt: number;
  lastAt: number;
  revision: number;
  rulesVersion: number;
}

const TOOLS: Table<ToolRow> = {
  name: "tools",
  key: ["name"],
  columns: {
    name: "TEXT",
    bareName: "TEXT",
    calls: "BIGINT",
    firstAt: "BIGINT",
    lastAt: "BIGINT",
    revision: "BIGINT",
    rulesVersion: "BIGINT",
  },
};

/** Counts the tools that the project has no room for as one, so that a sender with endless names cannot swell the rollups. */
export async function foldExcessTools(db: Reader, project: string, calls: CallRow[]): Promise<void> {
  const names = new Set(calls.map(({ tool }) => tool));
  const known = await db.query<{ name: string }>(
    sql`SELECT name FROM tools WHERE project = ${project} AND ${oneOf("name", [...names])}`,
  );
  for (const { name } of known) names.delete(name);
  if (names.size === 0) return;
  const [stored] = await db.query<{ tools: number }>(
    sql`SELECT count(*) AS tools FROM tools WHERE project = ${project}`,
  );
  const excess = new Set([...names].slice(Math.max(LIMITS.toolsPerProject - (stored?.tools ?? 0), 0)));
  for (const call of calls) if (excess.has(call.tool)) [call.tool, call.sentTool] = [OTHER_TOOLS, call.tool];
}

/** Counts calls by tool. A tool whose revision is no longer the one that they were judged by is judged again. */
export async function countByTool(
  tx: Transaction,
  project: string,
  { added, removed }: { added: CallRow[]; removed: CallRow[] },
  judgedBy: Map<string, number>,
): Promise<void> {
  const removedOf = group(removed, ({ tool }) => tool);
  const rows = [...group([...added, ...removed], ({ tool }) => tool)].map(([name, ofTool]): ToolRow => {
    const times = ofTool.map(({ at }) => at);
    return {
      name,
      bareName: bareToolName(name),
      calls: ofTool.length - 2 * (removedOf.get(name)?.length ?? 0),
      firstAt: Math.min(...times),
      lastAt: Math.max(...times),
      revision: 0,
      rulesVersion: RULES_VERSION,
    };
  });
  const current = await tx.insert<ToolRow, Pick<ToolRow, "name" | "revision">>(
    TOOLS,
    project,
    rows,
    `DO UPDATE SET
      calls = tools.calls + excluded.calls,
      first_at = CASE WHEN excluded.first_at < tools.first_at THEN excluded.first_at ELSE tools.first_at END,
      last_at = CASE WHEN excluded.last_at > tools.last_at THEN excluded.last_at ELSE tools.last_at END
    RETURNING name, revision`,
  );
  for (const [name, gone] of removedOf) await shrinkTool(tx, project, name, gone);
  const stale = current.filter(({ name, revision }) => (judgedBy.get(name) ?? revision) !== revision);
  if (stale.length > 0) {
    await requestRebuild(
      tx,
      sql`project = ${project} AND ${oneOf(
        "name",
        stale.map(({ name }) => name),
      )}`,
    );
  }
}

/** Takes back the first and last times that removed calls gave a tool, and the tool itself if it has no other. */
async function shrinkTool(tx: Transaction, project: string, name: string, removed: CallRow[]): Promise<void> {
  const isTool = sql`project = ${project} AND name = ${name}`;
  const ofCalls = sql`FROM calls WHERE project = ${project} AND tool = ${name}`;
  const times = removed.map(({ at }) => at);
  await tx.execute(sql`DELETE FROM tools WHERE ${isTool} AND calls <= 0`);
  await tx.execute(sql`
    UPDATE tools SET studied_at = NULL,
      first_at = CASE WHEN first_at < ${Math.min(...times)} THEN first_at ELSE coalesce((SELECT min(at) ${ofCalls}), first_at) END,
      last_at = coalesce((SELECT max(at) ${ofCalls}), last_at)
    WHERE ${isTool}`);
}
