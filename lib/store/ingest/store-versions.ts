import { group } from "d3-array";
import sql from "sql-template-tag";
import { bareToolName } from "../../core/tool-name";
import type { CallRow } from "../call-row";
import { rowsOf } from "../db/bulk";
import type { Table } from "../db/table";
import { oneOf } from "../db/clauses";
import type { Database } from "../db/database";
import { requestRebuild } from "../derive/rebuild";
import { knownVersions } from "../versions";
import type { Definition } from "./check-batch";

interface VersionRow {
  tool: string;
  version: string;
  firstAt: number | null;
  receivedAt: number;
  definition: string | null;
}

const TOOL_VERSIONS: Table<VersionRow> = {
  name: "tool_versions",
  key: ["tool", "version"],
  columns: { tool: "TEXT", version: "TEXT", firstAt: "BIGINT", receivedAt: "BIGINT", definition: "TEXT" },
};

const keyOf = ({ tool, version }: Pick<VersionRow, "tool" | "version">): string => `${tool}\0${version}`;
const isOurHash = (version: string): boolean => /^[0-9a-f]{12}$/.test(version);

/** The versions that a batch holds or names. A call that names none is given its batch's, if there is just one. */
export function versionsInBatch(calls: CallRow[], definitions: Definition[], now: number): VersionRow[] {
  const rows = new Map<string, VersionRow>();
  for (const definition of definitions)
    rows.set(keyOf(definition), { ...definition, firstAt: null, receivedAt: now });
  const byTool = group([...rows.values()], ({ tool }) => tool);

  for (const call of calls) {
    const offered = byTool.get(call.tool) ?? byTool.get(bareToolName(call.tool)) ?? [];
    const only = offered.length === 1 ? offered[0] : undefined;
    const version = (call.toolVersion ??= only?.version ?? null);
    if (version === null) continue;
    const key = keyOf({ tool: call.tool, version });
    // A sender may label versions in its own way; its batch's one definition is then the one that it means.
    const meant = offered.find((row) => row.version === version) ?? (isOurHash(version) ? undefined : only);
    const row = rows.get(key) ?? {
      tool: call.tool,
      version,
      firstAt: null,
      receivedAt: now,
      definition: meant?.definition ?? null,
    };
    row.firstAt = Math.min(row.firstAt ?? call.at, call.at);
    rows.set(key, row);
  }
  return [...rows.values()];
}

/** Stores what is new about the versions, and has the failures that it bears on judged again. */
export async function storeVersions(db: Database, project: string, versions: VersionRow[]): Promise<boolean> {
  if (versions.length === 0) return false;
  const stored = await db.query<Omit<VersionRow, "definition"> & { defined: number }>(sql`
    SELECT v.tool, v.version, v.first_at, CASE WHEN v.definition IS NULL THEN 0 ELSE 1 END AS defined
    FROM ${rowsOf(db.engine, { tool: "TEXT", version: "TEXT" }, versions)} k CROSS JOIN tool_versions v
    WHERE v.project = ${project} AND v.tool = k.tool AND v.version = k.version`);
  const known = new Map(stored.map((row) => [keyOf(row), row]));

  const gainsDefinition = (row: VersionRow): boolean =>
    row.definition !== null && !known.get(keyOf(row))?.defined;
  const beginsEarlier = (row: VersionRow): boolean =>
    (row.firstAt ?? Infinity) < (known.get(keyOf(row))?.firstAt ?? Infinity);
  const news = versions.filter((row) => gainsDefinition(row) || beginsEarlier(row));
  if (news.length === 0) return false;

  const defined = await knownVersions(db, project, [...new Set(news.map(({ tool }) => tool))]);
  /** From what time stored calls may now belong to this version, if any may. */
  const affectsFrom = (row: VersionRow): number | undefined => {
    const others = (defined.get(row.tool) ?? []).filter(({ version }) => version !== row.version);
    if (others.length === 0) return gainsDefinition(row) ? 0 : undefined;
    const firstAt = Math.min(row.firstAt ?? Infinity, known.get(keyOf(row))?.firstAt ?? Infinity);
    if (firstAt === Infinity) return undefined;
    return others.some((other) => other.firstAt !== null && other.firstAt <= firstAt) ? firstAt : 0;
  };
  await db.write(async (tx) => {
    await tx.insert(
      TOOL_VERSIONS,
      project,
      news,
      `DO UPDATE SET
        definition = coalesce(tool_versions.definition, excluded.definition),
        first_at = CASE WHEN tool_versions.first_at IS NULL OR excluded.first_at < tool_versions.first_at
          THEN excluded.first_at ELSE tool_versions.first_at END`,
    );
    for (const [since, rows] of group(news, affectsFrom)) {
      if (since === undefined) continue;
      const tools = rows.map(({ tool }) => tool);
      await requestRebuild(
        tx,
        sql`project = ${project} AND (${oneOf("name", tools)} OR ${oneOf("bare_name", tools)})`,
        since,
      );
    }
  });
  return true;
}
