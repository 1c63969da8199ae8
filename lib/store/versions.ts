import { group } from "d3-array";
import sql from "sql-template-tag";
import { bareToolName } from "../core/tool-name";
import type { CallRow } from "./call-row";
import { oneOf } from "./db/clauses";
import type { Reader } from "./db/database";

export interface VersionRef {
  tool: string;
  version: string;
  /** Its first call, or null if no call has named it. */
  firstAt: number | null;
  receivedAt: number;
}

/** The versions whose definitions are stored, by tool, in the order in which they were used. */
export async function knownVersions(
  db: Reader,
  project: string,
  tools: string[],
): Promise<Map<string, VersionRef[]>> {
  const rows = await db.query<VersionRef>(sql`
    SELECT tool, version, first_at, received_at FROM tool_versions
    WHERE project = ${project} AND ${oneOf("tool", tools)} AND definition IS NOT NULL
    ORDER BY first_at IS NULL, first_at, received_at, version`);
  return group(rows, ({ tool }) => tool);
}

export function versionsOf(tool: string, known: Map<string, VersionRef[]>): VersionRef[] {
  return known.get(tool) ?? known.get(bareToolName(tool)) ?? [];
}

/** The version that a call named, else the one in use at its time, else the earliest. */
export function versionFor(
  call: Pick<CallRow, "tool" | "toolVersion" | "at">,
  known: Map<string, VersionRef[]>,
): VersionRef | undefined {
  const versions = versionsOf(call.tool, known);
  if (call.toolVersion !== null) return versions.find(({ version }) => version === call.toolVersion);
  return versions.findLast(({ firstAt }) => firstAt !== null && firstAt <= call.at) ?? versions[0];
}
