import { group } from "d3-array";
import { bareToolName } from "../../core/tool-name";
import type { CallRow } from "../../store/call-row";
import type { Transaction } from "../../store/db/database";
import { allTools } from "../../store/derived/tools";
import { findVersions, knownVersions, upsertVersions, type VersionRow } from "../../store/versions";
import { requestReprocessing } from "../jobs/requests";

/** `definition` is redacted JSON. */
export type Definition = Pick<VersionRow, "tool" | "version" | "definition">;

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

/** Stores what is new about the versions, and has the failures that it bears on classified again. */
export async function storeVersions(
  tx: Transaction,
  project: string,
  versions: VersionRow[],
  now: number,
): Promise<boolean> {
  if (versions.length === 0) return false;
  const known = new Map((await findVersions(tx, project, versions)).map((row) => [keyOf(row), row]));

  const gainsDefinition = (row: VersionRow): boolean =>
    row.definition !== null && !known.get(keyOf(row))?.isDefined;
  const beginsEarlier = (row: VersionRow): boolean =>
    (row.firstAt ?? Infinity) < (known.get(keyOf(row))?.firstAt ?? Infinity);
  const news = versions.filter((row) => gainsDefinition(row) || beginsEarlier(row));
  if (news.length === 0) return false;

  const defined = await knownVersions(tx, project, [...new Set(news.map(({ tool }) => tool))]);
  /** From what time stored calls may now belong to this version, if any may. */
  const affectsFrom = (row: VersionRow): number | undefined => {
    const others = (defined.get(row.tool) ?? []).filter(({ version }) => version !== row.version);
    if (others.length === 0) return gainsDefinition(row) ? 0 : undefined;
    const firstAt = Math.min(row.firstAt ?? Infinity, known.get(keyOf(row))?.firstAt ?? Infinity);
    if (firstAt === Infinity) return undefined;
    return others.some((other) => other.firstAt !== null && other.firstAt <= firstAt) ? firstAt : 0;
  };
  await upsertVersions(tx, project, news);
  const called = await allTools(tx, project);
  for (const [since, rows] of group(news, affectsFrom)) {
    const names = new Set(rows.map(({ tool }) => tool));
    const affected = called.filter(({ name, bareName }) => names.has(name) || names.has(bareName));
    if (since !== undefined)
      await requestReprocessing(
        tx,
        project,
        affected.map(({ name }) => name),
        now,
        since,
      );
  }
  return true;
}
